/* A block is held as one big-endian number, lowest word first. Its bits are then the coefficients in reverse, and the
 * hash is a product modulo x^128 + x^127 + x^126 + x^121 + 1, as RFC 8452 shows in its appendix A. */
#include "ghash.h"

#if !PRISEC_AVR

/* Integer multiplication is carry-less if each factor keeps only every third or fourth bit: the carries stay in the
 * gaps, and are masked away. The method is known from Thomas Pornin's BearSSL. */
#if PRISEC_PRODUCT_BITS == 64

static uint64_t carryless(uint32_t a, uint32_t b) {
    const uint32_t mask = 0x11111111;
    const uint64_t wide_mask = 0x1111111111111111;
    uint64_t a0 = a & mask, a1 = a & mask << 1, a2 = a & mask << 2, a3 = a & mask << 3;
    uint64_t b0 = b & mask, b1 = b & mask << 1, b2 = b & mask << 2, b3 = b & mask << 3;
    uint64_t product = (a0 * b0 ^ a1 * b3 ^ a2 * b2 ^ a3 * b1) & wide_mask;
    product |= (a0 * b1 ^ a1 * b0 ^ a2 * b3 ^ a3 * b2) & wide_mask << 1;
    product |= (a0 * b2 ^ a1 * b1 ^ a2 * b0 ^ a3 * b3) & wide_mask << 2;
    return product | ((a0 * b3 ^ a1 * b2 ^ a2 * b1 ^ a3 * b0) & wide_mask << 3);
}

#elif PRISEC_PRODUCT_BITS == 32

/* Of the factors' lower halves. */
static uint32_t carryless_halves(uint32_t a, uint32_t b) {
    uint32_t a0 = a & 0x9249, a1 = a & 0x2492, a2 = a & 0x4924;
    uint32_t b0 = b & 0x9249, b1 = b & 0x2492, b2 = b & 0x4924;
    uint32_t product = (a0 * b0 ^ a1 * b2 ^ a2 * b1) & 0x49249249;
    product |= (a0 * b1 ^ a1 * b0 ^ a2 * b2) & 0x92492492;
    return product | ((a0 * b2 ^ a1 * b1 ^ a2 * b0) & 0x24924924);
}

static uint64_t carryless(uint32_t a, uint32_t b) {
    uint32_t low = carryless_halves(a, b), high = carryless_halves(a >> 16, b >> 16);
    uint32_t middle = carryless_halves(a ^ a >> 16, b ^ b >> 16) ^ low ^ high;
    return (uint64_t)(high ^ middle >> 16) << 32 | (low ^ middle << 16);
}

#else

static uint64_t carryless(uint32_t a, uint32_t b) {
    uint32_t low = 0, high = 0;
    for (unsigned bit = 0; bit < 32; bit++, b <<= 1) {
        high = high << 1 | low >> 31;
        low = low << 1 ^ (a & (0U - (b >> 31)));
    }
    return (uint64_t)high << 32 | low;
}

#endif

/* Karatsuba's three products in place of four, here for two words by two. */
static void multiply_pairs(uint32_t product[4], const uint32_t a[2], const uint32_t b[2]) {
    uint64_t low = carryless(a[0], b[0]), high = carryless(a[1], b[1]);
    uint64_t middle = carryless(a[0] ^ a[1], b[0] ^ b[1]) ^ low ^ high;
    product[0] = (uint32_t)low;
    product[1] = (uint32_t)(low >> 32) ^ (uint32_t)middle;
    product[2] = (uint32_t)high ^ (uint32_t)(middle >> 32);
    product[3] = (uint32_t)(high >> 32);
}

static void multiply(prisec_ghash *hash) {
    uint32_t *sum = hash->sum, *product = hash->scratch, *middle = product + 8;
    const uint32_t *key = hash->key;
    multiply_pairs(product, sum, key);
    multiply_pairs(product + 4, sum + 2, key + 2);
    sum[0] ^= sum[2];
    sum[1] ^= sum[3];
    sum[2] = key[0] ^ key[2];
    sum[3] = key[1] ^ key[3];
    multiply_pairs(middle, sum, sum + 2);
    uint32_t even = product[2] ^ product[4], odd = product[3] ^ product[5];
    product[2] = even ^ middle[0] ^ product[0];
    product[3] = odd ^ middle[1] ^ product[1];
    product[4] = even ^ middle[2] ^ product[6];
    product[5] = odd ^ middle[3] ^ product[7];

    /* Adding multiples of the modulus clears the lower half, which is then dropped. */
    for (size_t i = 0; i < 4; i++) {
        uint32_t word = product[i];
        product[i + 3] ^= word << 31 ^ word << 30 ^ word << 25;
        product[i + 4] ^= word ^ word >> 1 ^ word >> 2 ^ word >> 7;
    }
    sum[0] = product[4];
    sum[1] = product[5];
    sum[2] = product[6];
    sum[3] = product[7];
}

PRISEC_INLINE uint32_t reversed_bytes(uint32_t word) {
    return word << 24 | (word & 0xFF00) << 8 | (word >> 8 & 0xFF00) | word >> 24;
}

/* Multiplying the key by x makes up for the reversal, which leaves each product one bit short. */
void prisec_ghash_prepare(uint32_t key[4], const uint32_t block[4]) {
    uint32_t top = reversed_bytes(block[0]) >> 31, carry = top;
    for (size_t i = 0; i < 4; i++) {
        uint32_t word = reversed_bytes(block[3 - i]);
        key[i] = word << 1 | carry;
        carry = word >> 31;
    }
    key[3] ^= 0xC2000000 & (0U - top);
}

void prisec_ghash_absorb(void *mac, const uint32_t block[4]) {
    prisec_ghash *hash = mac;
    for (size_t i = 0; i < 4; i++) {
        hash->sum[i] ^= reversed_bytes(block[3 - i]);
    }
    multiply(hash);
}

void prisec_ghash_end(uint8_t *out, prisec_ghash *hash, size_t associated_length, size_t length) {
    hash->sum[2] ^= (uint32_t)associated_length << 3;
    hash->sum[0] ^= (uint32_t)length << 3;
    multiply(hash);
    for (size_t i = 0; i < 4; i++) {
        prisec_put_be32(out + 4 * i, hash->sum[3 - i]);
    }
    prisec_wipe_words(hash->sum, sizeof hash->sum);
    prisec_wipe_words(hash->scratch, sizeof hash->scratch);
}

#endif
