/* AES (FIPS 197), encrypting only. This is for the AVR. */
#include "aead.h"

#if PRISEC_AVR

/* The key schedule, part of the way through. With a mask of 31, `bytes` is a ring of the last 32. */
typedef struct {
    uint8_t *bytes;
    uint8_t mask, key_bytes, length, phase, constant;
} schedule;

static uint8_t times_two(uint8_t value) {
    return (uint8_t)(value << 1 ^ (0x1B & -(value >> 7)));
}

/* Puts up to 16 bytes through the S-box. */
void prisec_aes_substitute(uint8_t *bytes, uint8_t count);

/* A round starts by adding its key. If `last`, the final one leaves its columns unmixed. */
void prisec_aes_rounds(uint8_t *out, const uint8_t *in, const uint8_t *round_keys, uint8_t count, bool last);

static void begin(schedule *keys, uint8_t *bytes, uint8_t mask, const prisec_job *job) {
    uint8_t key_bytes = job->suite->key_bytes;
    *keys = (schedule){bytes, mask, key_bytes, key_bytes, 0, 1};
    memcpy(bytes, job->key, key_bytes);
}

/* Works out the schedule as far as this round's key, and returns that. */
static const uint8_t *round_key(schedule *keys, uint8_t round) {
    uint8_t word[4];
    uint8_t start = (uint8_t)(round * PRISEC_BLOCK);
    for (; keys->length < (uint8_t)(start + PRISEC_BLOCK); keys->length = (uint8_t)(keys->length + 4)) {
        const uint8_t *before = keys->bytes + ((uint8_t)(keys->length - 4) & keys->mask);
        uint8_t turn = keys->phase == 0;
        for (uint8_t i = 0; i < 4; i++) {
            word[i] = before[(uint8_t)(i + turn) % 4];
        }
        if (turn || (keys->key_bytes == 32 && keys->phase == 16)) {
            prisec_aes_substitute(word, 4);
        }
        if (turn) {
            word[0] ^= keys->constant;
            keys->constant = times_two(keys->constant);
        }
        prisec_xor(word, keys->bytes + ((uint8_t)(keys->length - keys->key_bytes) & keys->mask), 4);
        memcpy(keys->bytes + (keys->length & keys->mask), word, 4);
        keys->phase = (uint8_t)(keys->phase + 4 == keys->key_bytes ? 0 : keys->phase + 4);
    }
    prisec_wipe(word, sizeof word);
    return keys->bytes + (start & keys->mask);
}

static void expand(prisec_job *job) {
    schedule keys;
    begin(&keys, job->cache->round_keys, 0xFF, job);
    round_key(&keys, job->rounds);
}

static void encrypt_uncached(uint8_t *out, const uint8_t *in, prisec_job *job) {
    uint8_t ring[32], rounds = job->rounds;
    schedule keys;
    begin(&keys, ring, sizeof ring - 1, job);
    for (uint8_t round = 0; round < rounds; round++, in = out) {
        prisec_aes_rounds(out, in, round_key(&keys, round), 1, round + 1 == rounds);
    }
    prisec_xor(out, round_key(&keys, rounds), PRISEC_BLOCK);
    prisec_wipe(ring, sizeof ring);
}

static void encrypt(uint8_t *out, const uint8_t *in, prisec_job *job) {
    prisec_aes_rounds(out, in, job->round_keys, job->rounds, true);
    prisec_xor(out, job->round_keys + (size_t)job->rounds * PRISEC_BLOCK, PRISEC_BLOCK);
}

#define SUITE(id, key_bytes, tag_bytes, mode)                                                                          \
    { id, key_bytes, tag_bytes, 6 + (key_bytes) / 4, prisec_##mode, expand, encrypt, encrypt_uncached }
#include "aes_suites.h"

#endif
