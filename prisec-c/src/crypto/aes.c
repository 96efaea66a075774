/* AES (FIPS 197), encrypting two blocks at once, with no table.
 *
 * Word i holds bit i of all 32 bytes. Each byte of a word is a row, in which column c of block b is bit 2c + b.
 *
 * Shifting the rows is the dearest step in that layout. So odd rounds leave it out, and mix the columns along the slant
 * on which they then lie. Even rounds shift twice, which moves only two rows. This is the semi-fixslicing of Adomnicai
 * and Peyrin (ePrint 2020/1123). */
#include "words.h"

#if !PRISEC_AVR && !defined(PRISEC_AES_ENGINE)

#include "aes_sbox.h"

#define LOW_BITS 0x01010101U

/* Exchanges the bits of `low` that the mask has with the bits of `high` that lie `distance` above them. */
PRISEC_INLINE void exchange(uint32_t *high, uint32_t *low, uint32_t mask, unsigned distance) {
    uint32_t change = (*high >> distance ^ *low) & mask;
    *low ^= change;
    *high ^= change << distance;
}

/* Turns 8 by 8 bits over in each of the four bytes: from columns to the layout above, or back. */
static void transpose(uint32_t words[8]) {
    for (uint32_t *half = words; half != words + 8; half += 4) {
        uint32_t a = half[0], b = half[1], c = half[2], d = half[3];
        exchange(&a, &b, 0x55555555, 1);
        exchange(&c, &d, 0x55555555, 1);
        exchange(&a, &c, 0x33333333, 2);
        exchange(&b, &d, 0x33333333, 2);
        half[0] = a, half[1] = b, half[2] = c, half[3] = d;
    }
    exchange(words, words + 4, 0x0F0F0F0F, 4);
    exchange(words + 1, words + 5, 0x0F0F0F0F, 4);
    exchange(words + 2, words + 6, 0x0F0F0F0F, 4);
    exchange(words + 3, words + 7, 0x0F0F0F0F, 4);
}

/* Brings to each place the bit from so many rows below it. With a slant, it also comes from as many columns later. */
PRISEC_INLINE uint32_t from_below(uint32_t word, unsigned rows, bool slant) {
    if (!slant) {
        return prisec_rotate_right(word, 8 * rows);
    }
    uint32_t unwrapped = LOW_BITS * (0xFFU >> 2 * rows), moved = prisec_rotate_right(word, 10 * rows);
    return (moved & unwrapped) | prisec_rotate_right(moved & ~unwrapped, 24);
}

PRISEC_INLINE uint32_t shift_rows_twice(uint32_t word) {
    uint32_t change = (word >> 4 ^ word) & 0x0F000F00;
    return word ^ change ^ change << 4;
}

/* With a, b, c and d down a column, the new a is 2(a + b) + b + (c + d). This does one bit of it, and adds the key.
 * `doubled` is that bit of 2(a + b). Returns that bit of a + b. */
PRISEC_INLINE uint32_t mix_bit(uint32_t *bit, uint32_t doubled, uint32_t key, bool slant) {
    uint32_t a = slant ? *bit : shift_rows_twice(*bit), b = from_below(a, 1, slant), sum = a ^ b;
    *bit = doubled ^ b ^ from_below(sum, 2, slant) ^ key;
    return sum;
}

/* All of a round but its S-box. */
PRISEC_INLINE void mix(uint32_t bits[8], const uint32_t key[8], bool slant) {
    uint32_t top = mix_bit(bits + 7, 0, key[7], slant);
    uint32_t sum = mix_bit(bits, top, key[0], slant);
    sum = mix_bit(bits + 1, sum ^ top, key[1], slant);
    sum = mix_bit(bits + 2, sum, key[2], slant);
    sum = mix_bit(bits + 3, sum ^ top, key[3], slant);
    sum = mix_bit(bits + 4, sum ^ top, key[4], slant);
    sum = mix_bit(bits + 5, sum, key[5], slant);
    bits[7] ^= mix_bit(bits + 6, sum, key[6], slant);
}

static PRISEC_NOINLINE void end_odd_round(uint32_t bits[8], const uint32_t key[8]) {
    mix(bits, key, true);
}

static PRISEC_NOINLINE void end_even_round(uint32_t bits[8], const uint32_t key[8]) {
    mix(bits, key, false);
}

/* Puts the two blocks' columns in turns, and `deinterleave` puts them back. */
static void interleave(uint32_t pair[8]) {
    uint32_t a1 = pair[1], a2 = pair[2], a3 = pair[3];
    pair[1] = pair[4], pair[3] = pair[5], pair[5] = pair[6];
    pair[2] = a1, pair[4] = a2, pair[6] = a3;
}

static void deinterleave(uint32_t pair[8]) {
    uint32_t a1 = pair[2], a2 = pair[4], a3 = pair[6];
    pair[6] = pair[5], pair[5] = pair[3], pair[4] = pair[1];
    pair[1] = a1, pair[2] = a2, pair[3] = a3;
}

static void encrypt(uint32_t pair[8], unsigned count, prisec_job *job) {
    const uint32_t *key = job->expanded->round_keys, *last_key = key + 8 * job->suite->rounds;
    (void)count;
    interleave(pair);
    for (size_t i = 0; i < 8; i++) {
        pair[i] ^= key[i];
    }
    transpose(pair);
    for (;;) {
        substitute(pair);
        end_odd_round(pair, key += 8);
        substitute(pair);
        if ((key += 8) == last_key) {
            break;
        }
        end_even_round(pair, key);
    }
    for (size_t i = 0; i < 8; i++) {
        pair[i] = shift_rows_twice(pair[i]) ^ key[i];
    }
    transpose(pair);
    deinterleave(pair);
}

/* Only the lowest bit of each byte of `bits` matters. */
static uint32_t substitute_word(uint32_t word, uint32_t bits[8]) {
    bits[0] = word, bits[1] = word >> 1, bits[2] = word >> 2, bits[3] = word >> 3;
    bits[4] = word >> 4, bits[5] = word >> 5, bits[6] = word >> 6, bits[7] = word >> 7;
    substitute(bits);
    return (bits[0] & LOW_BITS) | (bits[1] & LOW_BITS) << 1 | (bits[2] & LOW_BITS) << 2 | (bits[3] & LOW_BITS) << 3 |
           (bits[4] & LOW_BITS) << 4 | (bits[5] & LOW_BITS) << 5 | (bits[6] & LOW_BITS) << 6 |
           (bits[7] & LOW_BITS) << 7;
}

/* Leaves the schedule's columns in the first half of the round keys' room. */
static void schedule(uint32_t *columns, const prisec_job *job) {
    size_t key_words = job->suite->key_bytes / 4U, total = 4 * (job->suite->rounds + 1U);
    uint32_t word = 0, constant = 1, *scratch = columns + total;
    for (size_t i = 0; i < key_words; i++) {
        columns[i] = word = prisec_load32(job->key + 4 * i);
    }
    for (size_t i = key_words, phase = 0; i < total; i++) {
        if (phase == 0) {
            word = substitute_word(prisec_rotate_right(word, 8), scratch) ^ constant;
            constant = constant == 0x80 ? 0x1B : constant << 1;
        } else if (phase == 4 && key_words == 8) {
            word = substitute_word(word, scratch);
        }
        columns[i] = word ^= columns[i - key_words];
        phase = phase + 1 == key_words ? 0 : phase + 1;
    }
}

/* Each round's key comes in the form that the blocks have when it is added. */
static void expand(prisec_job *job) {
    uint32_t *keys = job->expanded->round_keys;
    schedule(keys, job);
    for (size_t round = job->suite->rounds + 1U; round--;) {
        const uint32_t *columns = keys + 4 * round;
        uint32_t a = columns[0], b = columns[1], c = columns[2], d = columns[3], *key = keys + 8 * round;
        if (round % 2) {
            /* Row r moves r columns on: rows 2 and 3 by two, and then rows 1 and 3 by one. */
            exchange(&a, &c, 0xFFFF0000, 0);
            exchange(&b, &d, 0xFFFF0000, 0);
            exchange(&c, &d, 0xFF00FF00, 0);
            exchange(&b, &c, 0xFF00FF00, 0);
            exchange(&a, &b, 0xFF00FF00, 0);
        }
        key[0] = key[1] = a, key[2] = key[3] = b, key[4] = key[5] = c, key[6] = key[7] = d;
        if (round) {
            transpose(key);
        }
    }
}

#define SUITE(id, key_bytes, tag_bytes, mode)                                                                          \
    { id, key_bytes, tag_bytes, 6 + (key_bytes) / 4, prisec_##mode, expand, encrypt, NULL }
#include "aes_suites.h"

#endif
