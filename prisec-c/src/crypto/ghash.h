/* GCM's hash, with no table and no branch on a secret. */
#ifndef PRISEC_GHASH_H
#define PRISEC_GHASH_H

#include "words.h"

#if !PRISEC_AVR

typedef struct {
    const uint32_t *key;
    uint32_t sum[4], scratch[12];
} prisec_ghash;

/* Makes the key from the encrypted block of zeros. */
void prisec_ghash_prepare(uint32_t key[4], const uint32_t block[4]);

static inline void prisec_ghash_begin(prisec_ghash *hash, const uint32_t key[4]) {
    hash->key = key;
    hash->sum[0] = hash->sum[1] = hash->sum[2] = hash->sum[3] = 0;
}

prisec_absorb prisec_ghash_absorb;

/* Adds the two lengths, writes the hash, and wipes what led to it. */
void prisec_ghash_end(uint8_t *out, prisec_ghash *hash, size_t associated_length, size_t length);

#endif

#endif
