/* Ascon-AEAD128 (NIST SP 800-232). The state is five little-endian words, kept as bytes. */
#include "aead.h"

#define RATE 16
#define STATE_BYTES 40

/* The constant of the first of 12 rounds, and of the first of 8. Each next is 15 less, and the last is 0x4B. */
enum { TWELVE_ROUNDS = 0xF0, EIGHT_ROUNDS = 0xB4 };

#if PRISEC_AVR

void prisec_ascon_permute(uint8_t *state, uint8_t constant);

#else

PRISEC_INLINE uint64_t diffuse(uint64_t word, int near, int far) {
    return word ^ (word >> near | word << (64 - near)) ^ (word >> far | word << (64 - far));
}

static void prisec_ascon_permute(uint8_t *state, uint8_t constant) {
    uint64_t x[5] = {prisec_load64(state), prisec_load64(state + 8), prisec_load64(state + 16),
                     prisec_load64(state + 24), prisec_load64(state + 32)};
    for (; constant >= 0x4B; constant = (uint8_t)(constant - 15)) {
        uint64_t t[5];
        x[2] ^= x[1] ^ constant;
        x[0] ^= x[4];
        x[4] ^= x[3];
        t[0] = x[0] ^ (~x[1] & x[2]);
        t[1] = x[1] ^ (~x[2] & x[3]);
        t[2] = x[2] ^ (~x[3] & x[4]);
        t[3] = x[3] ^ (~x[4] & x[0]);
        t[4] = x[4] ^ (~x[0] & x[1]);
        x[0] = diffuse(t[0] ^ t[4], 19, 28);
        x[1] = diffuse(t[1] ^ t[0], 39, 61);
        x[2] = diffuse(~t[2], 1, 6);
        x[3] = diffuse(t[3] ^ t[2], 10, 17);
        x[4] = diffuse(t[4], 7, 41);
    }
    prisec_store64(state, x[0]);
    prisec_store64(state + 8, x[1]);
    prisec_store64(state + 16, x[2]);
    prisec_store64(state + 24, x[3]);
    prisec_store64(state + 32, x[4]);
}

#endif

static uint_fast8_t advance(uint8_t *state, uint_fast8_t at) {
    if (++at < RATE) {
        return at;
    }
    prisec_ascon_permute(state, EIGHT_ROUNDS);
    return 0;
}

static void run(prisec_job *job) {
    uint8_t state[STATE_BYTES] = {0x01, 0x00, 0x8C, 0x80, 0x00, 0x10};
    memcpy(state + 8, job->key, 16);
    memcpy(state + 24, job->nonce, 16);
    prisec_ascon_permute(state, TWELVE_ROUNDS);
    prisec_xor(state + 24, job->key, 16);

    size_t associated = prisec_associated_length(job);
    uint_fast8_t at = 0;
    for (size_t i = 0; i < associated; i++) {
        state[at] ^= prisec_associated_byte(job, i);
        at = advance(state, at);
    }
    if (associated) {
        state[at] ^= 0x01;
        prisec_ascon_permute(state, EIGHT_ROUNDS);
    }
    state[STATE_BYTES - 1] ^= 0x80;

    at = 0;
    for (size_t i = 0; i < job->length; i++) {
        uint8_t in = job->data[i], out = in ^ state[at];
        job->data[i] = out;
        state[at] = job->opening ? in : out;
        at = advance(state, at);
    }
    if (!job->untagged) {
        state[at] ^= 0x01;
        prisec_xor(state + RATE, job->key, 16);
        prisec_ascon_permute(state, TWELVE_ROUNDS);
        prisec_xor(state + 24, job->key, 16);
        memcpy(job->secret.tag, state + 24, 16);
    }
    prisec_wipe(state, sizeof state);
}

const prisec_suite prisec_ascon_aead128 = {23, 16, 16, 0, run, NULL, NULL, NULL};
