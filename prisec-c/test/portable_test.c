/* The portable ciphers at the edges that known answers seldom reach, beside the plainest arithmetic. */
#include "../src/crypto/ghash.h"
#include "../src/crypto/poly1305.h"
#include "plain_aes.h"
#include "support.h"

/* Mostly the words that make the longest carries, or the fullest gaps in a carry-less product. */
static void fill(uint32_t *words, size_t count) {
    static const uint32_t edges[] = {0, 1, 0xFFFFFFFB, 0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF};
    while (count--) {
        uint32_t choice = next_random() % 8;
        *words++ = choice < 6 ? edges[choice] : next_random();
    }
}

/* Algorithm 1 of SP 800-38D. */
static void plain_ghash(uint8_t sum[16], const uint8_t block[16], const uint8_t key[16]) {
    uint8_t product[16] = {0}, power[16];
    memcpy(power, key, sizeof power);
    prisec_xor(sum, block, 16);
    for (unsigned bit = 0; bit < 128; bit++) {
        if (sum[bit / 8] << bit % 8 & 0x80) {
            prisec_xor(product, power, 16);
        }
        uint8_t carry = power[15] & 1 ? 0xE1 : 0;
        for (size_t at = 0; at < 16; at++) {
            uint8_t next = (uint8_t)(power[at] << 7);
            power[at] = (uint8_t)(power[at] >> 1 ^ carry);
            carry = next;
        }
    }
    memcpy(sum, product, sizeof product);
}

static void ghash_agrees(void) {
    static const uint8_t lengths[16] = {[5] = 0x07, 0xF7, 0xF8, [13] = 0x07, 0xFF, 0xF8};
    uint32_t words[4], prepared[4];
    uint8_t key[16], block[16], expected[16] = {0}, got[16];
    prisec_ghash hash;
    fill(words, 4);
    prisec_store_block(key, words);
    prisec_ghash_prepare(prepared, words);
    prisec_ghash_begin(&hash, prepared);
    fill(words, 4);
    prisec_store_block(block, words);
    prisec_ghash_absorb(&hash, words);
    prisec_ghash_end(got, &hash, 65279, 65535);
    plain_ghash(expected, block, key);
    plain_ghash(expected, lengths, key);
    CHECK(memcmp(got, expected, sizeof got) == 0);
}

/* Little-endian numbers of 17 bytes. Returns the carry. */
static unsigned add(uint8_t *sum, const uint8_t *term) {
    unsigned carry = 0;
    for (size_t at = 0; at < 17; at++, carry >>= 8) {
        sum[at] = (uint8_t)(carry += (unsigned)sum[at] + term[at]);
    }
    return carry;
}

/* Modulo 2^130 - 5, which it subtracts by adding the complement. */
static void add_and_reduce(uint8_t *sum, const uint8_t *term) {
    uint8_t less[17] = {5, [16] = 0xFC};
    add(sum, term);
    if (add(less, sum)) {
        memcpy(sum, less, sizeof less);
    }
}

static void plain_poly1305(uint8_t sum[17], const uint32_t words[4], const uint32_t r[4]) {
    uint8_t block[17] = {[16] = 1}, product[17] = {0};
    prisec_store_block(block, words);
    add_and_reduce(sum, block);
    for (unsigned bit = 128; bit--;) {
        add_and_reduce(product, product);
        if ((r[bit / 32] & (bit < 32 ? 0x0FFFFFFF : 0x0FFFFFFC)) >> bit % 32 & 1) {
            add_and_reduce(product, sum);
        }
    }
    memcpy(sum, product, sizeof product);
}

/* With r = 1 and two blocks, sums come to lie on both sides of the modulus. */
static void poly1305_agrees(bool near_the_modulus) {
    uint32_t key[8], block[4];
    uint8_t expected[17] = {0}, mask[17] = {0}, got[16];
    prisec_poly1305 mac;
    fill(key, 8);
    if (near_the_modulus) {
        key[0] = 1, key[1] = key[2] = key[3] = 0;
    }
    prisec_poly1305_begin(&mac, key);
    for (unsigned left = near_the_modulus ? 2 : 4; left; left--) {
        fill(block, 4);
        if (near_the_modulus) {
            block[1] = block[2] = block[3] = UINT32_MAX;
            block[0] = UINT32_MAX - next_random() % 4;
        }
        prisec_poly1305_absorb(&mac, block);
        plain_poly1305(expected, block, key);
    }
    prisec_poly1305_end(got, &mac);
    prisec_store_block(mask, key + 4);
    add(expected, mask);
    CHECK(memcmp(got, expected, sizeof got) == 0);
}

/* `counter` is the block of the first keystream, which encrypts a nonce of zeros. */
static void counts_past_255(const prisec_suite *suite, uint8_t counter[16]) {
    static const uint8_t key[32] = {1, 2, 3};
    static uint8_t data[260 * 16 + 16];
    prisec_job job = {.suite = suite, .key = key, .data = memset(data, 0, sizeof data), .length = sizeof data - 16};
    CHECK(prisec_run(&job));
    plain_aes_load(key, suite->key_bytes);
    for (size_t at = 0; at < job.length; at += 16) {
        uint8_t expected[16];
        plain_aes_encrypt(expected, counter);
        CHECK(memcmp(data + at, expected, 16) == 0);
        if (++counter[15] == 0) {
            counter[14]++;
        }
    }
}

int main(void) {
    for (unsigned round = 0; round < 400; round++) {
        ghash_agrees();
        poly1305_agrees(round % 8 == 0);
    }
    counts_past_255(&prisec_aes_192_gcm, (uint8_t[16]){[15] = 2});
    counts_past_255(&prisec_aes_256_ccm_8, (uint8_t[16]){1, [15] = 1});
    puts("passed");
    return 0;
}
