/* SPECK128 (Beaulieu et al., ePrint 2013/404), in the byte order of its designers' implementation guide. */
#include "words.h"

#if !PRISEC_AVR

PRISEC_INLINE uint64_t join(const uint32_t words[2]) {
    return words[0] | (uint64_t)words[1] << 32;
}

PRISEC_INLINE void split(uint32_t words[2], uint64_t value) {
    words[0] = (uint32_t)value;
    words[1] = (uint32_t)(value >> 32);
}

PRISEC_INLINE void one_round(uint64_t *x, uint64_t *y, uint64_t key) {
    *x = ((*x >> 8 | *x << 56) + *y) ^ key;
    *y = (*y << 3 | *y >> 61) ^ *x;
}

static void encrypt(uint32_t pair[8], unsigned count, prisec_job *job) {
    const uint32_t *keys = job->expanded->round_keys, *end = keys + 2 * job->suite->rounds;
    for (uint32_t *block = pair; count; count--, block += 4) {
        uint64_t y = join(block), x = join(block + 2);
        const uint32_t *key = keys;
        do {
            one_round(&x, &y, join(key));
        } while ((key += 2) != end);
        split(block, y);
        split(block + 2, x);
    }
}

/* A step is a round of the cipher: y is the round key, x one of the key's other words in turn, and the key the round's
 * number. */
static void expand(prisec_job *job) {
    uint32_t ring[6];
    size_t ring_words = job->suite->key_bytes / 4U - 2, at = 0;
    for (size_t i = 0; i < ring_words; i++) {
        ring[i] = prisec_load32(job->key + 8 + 4 * i);
    }
    uint64_t y = prisec_load64(job->key);
    for (size_t round = 0; round < job->suite->rounds; round++) {
        uint64_t x = join(ring + at);
        split(job->expanded->round_keys + 2 * round, y);
        one_round(&x, &y, round);
        split(ring + at, x);
        at = at + 2 == ring_words ? 0 : at + 2;
    }
    prisec_wipe_words(ring, sizeof ring);
}

#define SUITE(id, key_bytes, tag_bytes, mode)                                                                          \
    { id, key_bytes, tag_bytes, 30 + (key_bytes) / 8, mode, expand, encrypt, NULL }

const prisec_suite prisec_speck128_128_gcm = SUITE(10, 16, 16, prisec_gcm);
const prisec_suite prisec_speck128_192_gcm = SUITE(11, 24, 16, prisec_gcm);
const prisec_suite prisec_speck128_256_gcm = SUITE(12, 32, 16, prisec_gcm);
const prisec_suite prisec_speck128_128_ccm_8 = SUITE(20, 16, 8, prisec_ccm);
const prisec_suite prisec_speck128_192_ccm_8 = SUITE(21, 24, 8, prisec_ccm);
const prisec_suite prisec_speck128_256_ccm_8 = SUITE(22, 32, 8, prisec_ccm);

#endif
