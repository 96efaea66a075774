#include "poly1305.h"

#if !PRISEC_AVR

#if PRISEC_PRODUCT_BITS == 64

PRISEC_INLINE uint64_t product(uint32_t a, uint32_t b) {
    return (uint64_t)a * b;
}

#elif PRISEC_PRODUCT_BITS == 32

/* The compiler's own routine for this branches on a carry. */
static uint64_t product(uint32_t a, uint32_t b) {
    uint32_t a_low = a & 0xFFFF, a_high = a >> 16, b_low = b & 0xFFFF, b_high = b >> 16;
    uint32_t low = a_low * b_low, middle = a_high * b_low + (low >> 16);
    uint32_t other = a_low * b_high + (middle & 0xFFFF), high = a_high * b_high + (middle >> 16) + (other >> 16);
    return (uint64_t)high << 32 | (uint32_t)(a * b);
}

#else

static uint64_t product(uint32_t a, uint32_t b) {
    uint64_t sum = 0;
    for (unsigned bit = 0; bit < 32; bit++, b <<= 1) {
        sum = (sum << 1) + (a & (0U - (b >> 31)));
    }
    return sum;
}

#endif

/* For factors whose product fits a word. */
PRISEC_INLINE uint32_t short_product(uint32_t a, uint32_t b) {
    return PRISEC_PRODUCT_BITS ? a * b : (uint32_t)product(a, b);
}

void prisec_poly1305_begin(prisec_poly1305 *mac, const uint32_t key[8]) {
    for (size_t i = 0; i < 4; i++) {
        mac->sum[i] = 0;
        mac->r[i] = key[i] & (i ? 0x0FFFFFFC : 0x0FFFFFFF);
        mac->mask[i] = key[4 + i];
    }
    mac->sum[4] = 0;
}

/* sum = (sum + block + 2^128) * r, reduced until its top word is at most 4. */
void prisec_poly1305_absorb(void *state, const uint32_t block[4]) {
    prisec_poly1305 *mac = state;
    uint32_t *sum = mac->sum;
    uint64_t carry;
    uint32_t h0 = (uint32_t)(carry = (uint64_t)sum[0] + block[0]);
    uint32_t h1 = (uint32_t)(carry = (carry >> 32) + sum[1] + block[1]);
    uint32_t h2 = (uint32_t)(carry = (carry >> 32) + sum[2] + block[2]);
    uint32_t h3 = (uint32_t)(carry = (carry >> 32) + sum[3] + block[3]);
    uint32_t h4 = (uint32_t)(carry >> 32) + sum[4] + 1;

    /* 2^130 is 5, so 2^128 r is 5/4 r. That is exact for the words of r whose two lowest bits are clear. */
    uint32_t r0 = mac->r[0], r1 = mac->r[1], r2 = mac->r[2], r3 = mac->r[3];
    uint32_t s1 = r1 + (r1 >> 2), s2 = r2 + (r2 >> 2), s3 = r3 + (r3 >> 2);
    carry = product(h0, r0) + product(h1, s3) + product(h2, s2) + product(h3, s1);
    sum[0] = (uint32_t)carry;
    carry =
        (carry >> 32) + product(h0, r1) + product(h1, r0) + product(h2, s3) + product(h3, s2) + short_product(h4, s1);
    sum[1] = (uint32_t)carry;
    carry =
        (carry >> 32) + product(h0, r2) + product(h1, r1) + product(h2, r0) + product(h3, s3) + short_product(h4, s2);
    sum[2] = (uint32_t)carry;
    carry =
        (carry >> 32) + product(h0, r3) + product(h1, r2) + product(h2, r1) + product(h3, r0) + short_product(h4, s3);
    sum[3] = (uint32_t)carry;
    uint32_t top = (uint32_t)(carry >> 32) + short_product(h4, r0);

    sum[0] = (uint32_t)(carry = (uint64_t)sum[0] + (top & ~(uint32_t)3) + (top >> 2));
    sum[1] = (uint32_t)(carry = (carry >> 32) + sum[1]);
    sum[2] = (uint32_t)(carry = (carry >> 32) + sum[2]);
    sum[3] = (uint32_t)(carry = (carry >> 32) + sum[3]);
    sum[4] = (uint32_t)(carry >> 32) + (top & 3);
}

void prisec_poly1305_end(uint8_t *tag, prisec_poly1305 *mac) {
    /* The sum is at least 2^130 - 5 if adding 5 reaches 2^130. Then adding 5 is, below 2^128, the reduction. */
    uint64_t carry = 5;
    for (size_t i = 0; i < 4; i++) {
        carry = (carry + mac->sum[i]) >> 32;
    }
    carry = 5 & (0U - (((uint32_t)carry + mac->sum[4]) >> 2));
    for (size_t i = 0; i < 4; i++, carry >>= 32) {
        carry += (uint64_t)mac->sum[i] + mac->mask[i];
        prisec_store32(tag + 4 * i, (uint32_t)carry);
    }
    prisec_wipe_words((uint32_t *)mac, sizeof *mac);
}

#endif
