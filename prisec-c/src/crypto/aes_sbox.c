/* AES's S-box with no table, for chips whose cache would give away the index.
 *
 * Each bit of the 16 bytes has a word of its own, and the bytes are inverted together in GF(2^8), as x^254. */
#include "aead.h"

#if !PRISEC_AVR

typedef uint_fast16_t plane;

/* Reduces 15 coefficients by x^8 + x^4 + x^3 + x + 1. */
static void reduce(plane *out, plane *wide) {
    for (int i = 6; i >= 0; i--) {
        wide[i + 4] ^= wide[i + 8];
        wide[i + 3] ^= wide[i + 8];
        wide[i + 1] ^= wide[i + 8];
        wide[i] ^= wide[i + 8];
    }
    memcpy(out, wide, 8 * sizeof *out);
}

static void multiply(plane *out, const plane *a, const plane *b, plane *wide) {
    memset(wide, 0, 15 * sizeof *wide);
    for (int i = 0; i < 8; i++) {
        for (int j = 0; j < 8; j++) {
            wide[i + j] ^= a[i] & b[j];
        }
    }
    reduce(out, wide);
}

static void square(plane *out, const plane *a, plane *wide) {
    memset(wide, 0, 15 * sizeof *wide);
    for (int i = 0; i < 8; i++) {
        wide[2 * i] = a[i];
    }
    reduce(out, wide);
}

void prisec_aes_substitute(uint8_t *bytes, uint8_t count) {
    struct {
        plane x[8], x2[8], x12[8], wide[15];
    } s = {{0}, {0}, {0}, {0}};
    for (int at = 0; at < count; at++) {
        for (int bit = 0; bit < 8; bit++) {
            s.x[bit] |= (plane)(bytes[at] >> bit & 1) << at;
        }
    }
    square(s.x2, s.x, s.wide);
    multiply(s.x, s.x, s.x2, s.wide); /* x^3 */
    square(s.x12, s.x, s.wide);
    square(s.x12, s.x12, s.wide);
    multiply(s.x, s.x, s.x12, s.wide); /* x^15 */
    for (int i = 0; i < 4; i++) {
        square(s.x, s.x, s.wide);
    }
    multiply(s.x, s.x, s.x12, s.wide); /* x^252 */
    multiply(s.x, s.x, s.x2, s.wide);

    memset(bytes, 0x63, count);
    for (unsigned bit = 0; bit < 8; bit++) {
        plane sum = s.x[bit] ^ s.x[(bit + 4) % 8] ^ s.x[(bit + 5) % 8] ^ s.x[(bit + 6) % 8] ^ s.x[(bit + 7) % 8];
        for (int at = 0; at < count; at++) {
            bytes[at] ^= (uint8_t)((sum >> at & 1) << bit);
        }
    }
    prisec_wipe(&s, sizeof s);
}

#endif
