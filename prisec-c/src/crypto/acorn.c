/* ACORN-128, version 3 (Hongjun Wu, CAESAR). Its register of 293 bits takes eight steps at a time here. */
#include "aead.h"

/* The register and the eight bits that are about to enter it. */
#define STATE_BYTES 38

/* The register slides along a longer row, so that it is seldom copied. */
typedef struct {
    uint8_t at, row[STATE_BYTES + 16];
} state;

/* The control bits, as masks. */
enum { OFF = 0x00, ON = 0xFF };

/* Eight bits of the register. As macros, their shifts are known when compiling for size too. */
#define BITS(at) ((uint8_t)((uint8_t)(s[(at) / 8] >> (at) % 8) | (uint8_t)(s[(at) / 8 + 1] << (8 - (at) % 8))))
#define ADD_BITS(at, value)                                                                                            \
    (s[(at) / 8] ^= (uint8_t)((value) << (at) % 8), s[(at) / 8 + 1] ^= (uint8_t)((value) >> (8 - (at) % 8)))
#define MAJORITY(x, y, z) (((x) & (y)) ^ (((x) ^ (y)) & (z)))

/* Returns the input combined with the keystream. `opening` is a mask too, set when the input is ciphertext. */
static uint8_t step(state *in, uint8_t input, uint8_t ca, uint8_t cb, uint8_t opening) {
    if (in->at == sizeof in->row - STATE_BYTES + 1) {
        memmove(in->row, in->row + in->at, STATE_BYTES - 1);
        in->at = 0;
    }
    uint8_t *s = in->row + in->at++;
    s[STATE_BYTES - 1] = 0;
    uint8_t s0 = s[0], s23 = BITS(23), s61 = BITS(61), s66 = BITS(66), s107 = BITS(107), s111 = BITS(111);
    uint8_t s154 = BITS(154), s160 = s[20], s193 = BITS(193), s196 = BITS(196), s230 = BITS(230), s235 = BITS(235);
    uint8_t change = s235 ^ s230;
    ADD_BITS(289, change);
    change = s196 ^ s193;
    ADD_BITS(230, change);
    s230 ^= change;
    change = s160 ^ s154;
    ADD_BITS(193, change);
    s193 ^= change;
    change = s111 ^ s107;
    ADD_BITS(154, change);
    s154 ^= change;
    change = s66 ^ s61;
    ADD_BITS(107, change);
    s107 ^= change;
    change = s23 ^ s0;
    ADD_BITS(61, change);
    s61 ^= change;

    uint8_t keystream = (uint8_t)(BITS(12) ^ s154 ^ MAJORITY(s235, s61, s193) ^ s66 ^ (s230 & (s111 ^ s66)));
    uint8_t s244 = BITS(244);
    uint8_t feedback = (uint8_t)(s0 ^ ~s107 ^ MAJORITY(s244, s23, s160) ^ (ca & s196) ^ (cb & keystream));
    change = (uint8_t)(feedback ^ input ^ (opening & keystream));
    ADD_BITS(293, change);
    return input ^ keystream;
}

static uint8_t absorb(state *s, uint8_t input) {
    return step(s, input, ON, ON, OFF);
}

/* A one and 255 zeros, which part the associated data from the message, and that from the tag. */
static void pad(state *s, uint8_t cb) {
    for (uint_fast8_t i = 0; i < 32; i++) {
        step(s, i == 0, i < 16 ? ON : OFF, cb, OFF);
    }
}

static void run(prisec_job *job) {
    state s[1] = {{0, {0}}};
    for (uint_fast8_t i = 0; i < 224; i++) {
        absorb(s, i / 16 == 1 ? job->nonce[i % 16] : (uint8_t)(job->key[i % 16] ^ (i == 32)));
    }
    for (size_t i = 0; i < prisec_associated_length(job); i++) {
        absorb(s, prisec_associated_byte(job, i));
    }
    pad(s, ON);
    for (size_t i = 0; i < job->length; i++) {
        job->data[i] = step(s, job->data[i], ON, OFF, job->opening ? ON : OFF);
    }
    if (!job->untagged) {
        pad(s, OFF);
        for (uint_fast8_t i = 0; i < 96; i++) {
            job->secret.tag[i % 16] = absorb(s, 0);
        }
    }
    prisec_wipe(s, sizeof s);
}

const prisec_suite prisec_acorn_128 = {24, 16, 16, 0, run, NULL, NULL, NULL};
