#include "aead.h"

#if PRISEC_AVR

#define AT(field, offset) (offsetof(prisec_job, field) == JOB_##offset)
typedef char the_assembly_knows_the_job
    [AT(round_keys, ROUND_KEYS) && AT(rounds, ROUNDS) && AT(encrypt, ENCRYPT) && AT(opening, OPENING) &&
             AT(data, DATA) && AT(length, LENGTH) && AT(tail, TAIL) && AT(tail_length, TAIL_LENGTH) &&
             AT(head_length, HEAD_LENGTH) && AT(trailer, TRAILER) && AT(trailer_length, TRAILER_LENGTH) &&
             AT(untagged, UNTAGGED) && AT(nonce, NONCE) && AT(secret.tag, TAG) && AT(secret.pad, PAD) && AT(head, HEAD)
         ? 1
         : -1];

#else

void prisec_wipe(void *secret, size_t length) {
    volatile uint8_t *byte = secret;
    while (length--) {
        *byte++ = 0;
    }
}

void prisec_xor(uint8_t *into, const uint8_t *from, uint_fast8_t count) {
    while (count--) {
        *into++ ^= *from++;
    }
}

uint8_t prisec_differ(const uint8_t *a, const uint8_t *b, uint_fast8_t count) {
    volatile uint8_t difference = 0;
    while (count--) {
        difference = (uint8_t)(difference | (*a++ ^ *b++));
    }
    return difference;
}

#endif

bool prisec_run(prisec_job *job) {
    const prisec_suite *suite = job->suite;
    prisec_cache *cache = job->cache;
    job->rounds = suite->rounds;
    job->encrypt = suite->encrypt_uncached;
    if (cache && job->rounds) {
        job->encrypt = suite->encrypt;
        job->round_keys = cache->round_keys;
        if (cache->key != job->key) {
            cache->key = job->key;
            cache->has_hash_key = false;
            suite->expand(job);
        }
    }
    suite->run(job);

    uint8_t wrong = 0, *tag = job->data + job->length;
    if (job->opening) {
        wrong = prisec_differ(tag, job->secret.tag, suite->tag_bytes);
    } else if (!job->untagged) {
        memcpy(tag, job->secret.tag, suite->tag_bytes);
    }
    prisec_wipe(&job->secret, sizeof job->secret);
    if (wrong) {
        prisec_wipe(job->data, job->length);
    }
    return !wrong;
}
