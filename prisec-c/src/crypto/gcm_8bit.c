/* GCM (NIST SP 800-38D) with a nonce of 12 bytes and a tag of 16. This is for the AVR. */
#include "aead.h"

#if PRISEC_AVR

/* The hash key's multiples by each nibble. */
typedef uint8_t hash_key[16 * PRISEC_BLOCK];

void prisec_ghash_prepare(hash_key prepared, const uint8_t *key);
void prisec_ghash_multiply(uint8_t *hash, const hash_key key);

/* Adds bytes to the hash's block, of which `filled` are taken. Returns how many are taken then. */
static uint_fast8_t absorb(uint8_t *hash, const hash_key key, uint_fast8_t filled, const uint8_t *bytes,
                           size_t length) {
    while (length) {
        uint_fast8_t count = prisec_up_to((uint_fast8_t)(PRISEC_BLOCK - filled), length);
        prisec_xor(hash + filled, bytes, count);
        filled = (uint_fast8_t)((filled + count) % PRISEC_BLOCK);
        if (!filled) {
            prisec_ghash_multiply(hash, key);
        }
        bytes += count;
        length -= count;
    }
    return filled;
}

/* Adds a length below 2^16 bytes, as a big-endian count of bits in 8 bytes. */
static void add_length(uint8_t *half, size_t bytes) {
    half[5] ^= (uint8_t)(bytes >> 13);
    half[6] ^= (uint8_t)(bytes >> 5);
    half[7] ^= (uint8_t)(bytes << 3);
}

static void authenticate(prisec_job *job) {
    hash_key key;
    uint8_t *hash = job->secret.tag;
    memset(hash, 0, PRISEC_BLOCK);
    prisec_cache *cache = job->cache;
    uint8_t *plain_key = cache ? cache->hash_key : job->secret.pad;
    if (!cache || !cache->has_hash_key) {
        job->encrypt(plain_key, hash, job);
    }
    if (cache) {
        cache->has_hash_key = true;
    }
    prisec_ghash_prepare(key, plain_key);
    uint_fast8_t filled = absorb(hash, key, 0, job->head, job->head_length);
    filled = absorb(hash, key, filled, job->tail, job->tail_length);
    if (absorb(hash, key, filled, job->trailer, job->trailer_length)) {
        prisec_ghash_multiply(hash, key);
    }
    if (absorb(hash, key, 0, job->data, job->length)) {
        prisec_ghash_multiply(hash, key);
    }
    add_length(hash, prisec_associated_length(job));
    add_length(hash + 8, job->length);
    prisec_ghash_multiply(hash, key);
    prisec_wipe(key, sizeof key);
}

static void add_keystream(prisec_job *job, size_t block, uint8_t *data, size_t left) {
    for (; left; block++) {
        uint_fast8_t count = prisec_up_to(PRISEC_BLOCK, left);
        job->nonce[16] = job->nonce[17] = 0;
        job->nonce[18] = (uint8_t)(block >> 8);
        job->nonce[19] = (uint8_t)block;
        job->encrypt(job->secret.pad, job->nonce + 4, job);
        prisec_xor(data, job->secret.pad, count);
        data += count;
        left -= count;
    }
}

void prisec_gcm(prisec_job *job) {
    if (job->opening) {
        authenticate(job);
    }
    add_keystream(job, 2, job->data, job->length);
    if (job->untagged) {
        return;
    }
    if (!job->opening) {
        authenticate(job);
    }
    add_keystream(job, 1, job->secret.tag, PRISEC_BLOCK);
}

#endif
