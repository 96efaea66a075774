/* SHA-256 (FIPS 180-4). It hashes only ciphertext, so it wipes nothing. */
#include "sha256.h"

#if PRISEC_AVR
#include <avr/pgmspace.h>
#else
#define PROGMEM
#define memcpy_P memcpy
#endif

/* From h to a. */
static const uint32_t initial[8] PROGMEM = {0x5BE0CD19, 0x1F83D9AB, 0x9B05688C, 0x510E527F,
                                            0xA54FF53A, 0x3C6EF372, 0xBB67AE85, 0x6A09E667};

static const uint32_t round_constants[64] PROGMEM = {
    0x428A2F98, 0x71374491, 0xB5C0FBCF, 0xE9B5DBA5, 0x3956C25B, 0x59F111F1, 0x923F82A4, 0xAB1C5ED5,
    0xD807AA98, 0x12835B01, 0x243185BE, 0x550C7DC3, 0x72BE5D74, 0x80DEB1FE, 0x9BDC06A7, 0xC19BF174,
    0xE49B69C1, 0xEFBE4786, 0x0FC19DC6, 0x240CA1CC, 0x2DE92C6F, 0x4A7484AA, 0x5CB0A9DC, 0x76F988DA,
    0x983E5152, 0xA831C66D, 0xB00327C8, 0xBF597FC7, 0xC6E00BF3, 0xD5A79147, 0x06CA6351, 0x14292967,
    0x27B70A85, 0x2E1B2138, 0x4D2C6DFC, 0x53380D13, 0x650A7354, 0x766A0ABB, 0x81C2C92E, 0x92722C85,
    0xA2BFE8A1, 0xA81A664B, 0xC24B8B70, 0xC76C51A3, 0xD192E819, 0xD6990624, 0xF40E3585, 0x106AA070,
    0x19A4C116, 0x1E376C08, 0x2748774C, 0x34B0BCB5, 0x391C0CB3, 0x4ED8AA4A, 0x5B9CCA4F, 0x682E6FF3,
    0x748F82EE, 0x78A5636F, 0x84C87814, 0x8CC70208, 0x90BEFFFA, 0xA4506CEB, 0xBEF9A3F7, 0xC67178F2};

#if PRISEC_AVR

void prisec_sha256_compress(prisec_sha256 *hash, const uint32_t *constants);

static void add_to_block(prisec_sha256 *hash, uint8_t at, uint8_t byte) {
    ((uint8_t *)hash->block)[at ^ 3] = byte;
}

static uint8_t byte_of_state(const prisec_sha256 *hash, uint8_t at) {
    return ((const uint8_t *)hash->state)[at];
}

#else

enum { H, G, F, E, D, C, B, A };

static uint32_t rotate(uint32_t word, int bits) {
    return word >> bits | word << (32 - bits);
}

static void prisec_sha256_compress(prisec_sha256 *hash, const uint32_t *constants) {
    uint32_t *v = memcpy(hash->work, hash->state, sizeof hash->work), *w = hash->block;
    for (unsigned round = 0; round < 64; round++) {
        uint32_t early = w[(round + 1) % 16], late = w[(round + 14) % 16];
        uint32_t sum = w[round % 16] + constants[round] + v[H];
        w[round % 16] += (rotate(early, 7) ^ rotate(early, 18) ^ early >> 3) + w[(round + 9) % 16] +
                         (rotate(late, 17) ^ rotate(late, 19) ^ late >> 10);
        sum += (rotate(v[E], 6) ^ rotate(v[E], 11) ^ rotate(v[E], 25)) + (v[G] ^ (v[E] & (v[F] ^ v[G])));
        v[D] += sum;
        sum += (rotate(v[A], 2) ^ rotate(v[A], 13) ^ rotate(v[A], 22)) + (v[B] ^ ((v[A] ^ v[B]) & (v[B] ^ v[C])));
        v[H] = v[G], v[G] = v[F], v[F] = v[E], v[E] = v[D];
        v[D] = v[C], v[C] = v[B], v[B] = v[A], v[A] = sum;
    }
    for (unsigned i = 0; i < 8; i++) {
        hash->state[i] += v[i];
    }
}

static void add_to_block(prisec_sha256 *hash, uint8_t at, uint8_t byte) {
    hash->block[at / 4] = (at % 4 ? hash->block[at / 4] << 8 : 0) | byte;
}

static uint8_t byte_of_state(const prisec_sha256 *hash, uint8_t at) {
    return (uint8_t)(hash->state[at / 4] >> at % 4 * 8);
}

#endif

static PRISEC_NOINLINE void add_byte(prisec_sha256 *hash, uint8_t byte) {
    uint8_t at = (uint8_t)(hash->length++ % 64);
    add_to_block(hash, at, byte);
    if (at == 63) {
        prisec_sha256_compress(hash, round_constants);
    }
}

void prisec_sha256_begin(prisec_sha256 *hash) {
    hash->length = 0;
    memcpy_P(hash->state, initial, sizeof initial);
}

void prisec_sha256_add(prisec_sha256 *hash, const uint8_t *bytes, size_t length) {
    while (length--) {
        add_byte(hash, *bytes++);
    }
}

PRISEC_NOINLINE void prisec_sha256_end(uint8_t digest[PRISEC_SHA256_BYTES], prisec_sha256 *hash) {
    uint32_t bits = (uint32_t)hash->length << 3;
    add_byte(hash, 0x80);
    /* The last eight bytes of a block are the length, and its upper half is zeros. */
    for (uint8_t zeros = (uint8_t)(((56 - hash->length) & 63) + 4); zeros; zeros--) {
        add_byte(hash, 0);
    }
    hash->block[15] = bits;
    prisec_sha256_compress(hash, round_constants);
    for (uint8_t at = PRISEC_SHA256_BYTES; at--;) {
        *digest++ = byte_of_state(hash, at);
    }
}
