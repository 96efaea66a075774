/* AES as FIPS 197 writes it, with a table and one key at a time. It stands in for a chip's engine. */
#ifndef PRISEC_TEST_PLAIN_AES_H
#define PRISEC_TEST_PLAIN_AES_H

#include <stdint.h>
#include <string.h>

static struct {
    uint8_t box[256], schedule[240];
    size_t rounds;
} plain_aes;

static uint8_t doubled(uint8_t value) {
    return (uint8_t)(value << 1 ^ (value >> 7) * 0x1B);
}

/* The powers of 3 are all the bytes but 0, and the inverse of 3^i is 3^(255 - i). */
static void fill_box(void) {
    uint8_t power[256] = {1};
    for (int i = 1; i < 256; i++) {
        power[i] = power[i - 1] ^ doubled(power[i - 1]);
    }
    plain_aes.box[0] = 0x63;
    for (int i = 0; i < 255; i++) {
        unsigned inverse = power[255 - i], sum = inverse ^ inverse << 1 ^ inverse << 2 ^ inverse << 3 ^ inverse << 4;
        plain_aes.box[power[i]] = (uint8_t)(sum ^ sum >> 8 ^ 0x63);
    }
}

static void plain_aes_load(const uint8_t *key, size_t key_bytes) {
    uint8_t *schedule = memcpy(plain_aes.schedule, key, key_bytes), constant = 1;
    if (!plain_aes.box[0]) {
        fill_box();
    }
    plain_aes.rounds = 6 + key_bytes / 4;
    for (size_t at = key_bytes; at < 16 * (plain_aes.rounds + 1); at++) {
        size_t word = at % key_bytes / 4;
        uint8_t byte = schedule[word == 0 && at % 4 == 3 ? at - 7 : word == 0 ? at - 3 : at - 4];
        if (word == 0 || (key_bytes == 32 && word == 4)) {
            byte = plain_aes.box[byte];
        }
        if (at % key_bytes == 0) {
            byte ^= constant;
            constant = doubled(constant);
        }
        schedule[at] = byte ^ schedule[at - key_bytes];
    }
}

static void plain_aes_encrypt(uint8_t out[16], const uint8_t in[16]) {
    for (size_t at = 0; at < 16; at++) {
        out[at] = in[at] ^ plain_aes.schedule[at];
    }
    for (size_t round = 1; round <= plain_aes.rounds; round++) {
        uint8_t shifted[16];
        for (size_t at = 0; at < 16; at++) {
            shifted[at] = plain_aes.box[out[at * 5 % 16]];
        }
        for (size_t at = 0; at < 16; at++) {
            const uint8_t *column = shifted + at / 4 * 4;
            uint8_t all = column[0] ^ column[1] ^ column[2] ^ column[3];
            uint8_t mixed = round < plain_aes.rounds ? all ^ doubled(shifted[at] ^ column[(at + 1) % 4]) : 0;
            out[at] = shifted[at] ^ mixed ^ plain_aes.schedule[16 * round + at];
        }
    }
}

#endif
