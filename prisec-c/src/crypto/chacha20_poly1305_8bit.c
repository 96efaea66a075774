/* ChaCha20-Poly1305 (RFC 8439). This is for the AVR. */
#include "aead.h"

#if PRISEC_AVR

typedef uint8_t limb;
typedef uint16_t wide;
#define LIMB_BITS 8
#define LIMBS 16

typedef struct {
    limb sum[LIMBS + 1], r[LIMBS], product[2 * LIMBS + 1];
} poly1305;

/* The words lie in memory as little-endian bytes. */
void prisec_chacha_rounds(uint8_t *block);
/* Adds factor * r to 16 limbs, and puts the carry in the 17th. */
void prisec_poly1305_row(limb *product, const limb *r, limb factor);

/* Adds little-endian words of 32 bits. */
static void add_words(uint8_t *into, const uint8_t *from, uint_fast8_t words) {
    for (; words; words--, into += 4, from += 4) {
        prisec_store32(into, prisec_load32(into) + prisec_load32(from));
    }
}

static void keystream(uint8_t block[64], const prisec_job *job, size_t number) {
    static const uint8_t constant[] = "expand 32-byte k";
    uint8_t position[16] = {(uint8_t)number, (uint8_t)(number >> 8)};
    memcpy(position + 4, job->nonce + 4, 12);
    memcpy(block, constant, 16);
    memcpy(block + 16, job->key, 32);
    memcpy(block + 48, position, 16);
    prisec_chacha_rounds(block);
    add_words(block, constant, 4);
    add_words(block + 16, job->key, 8);
    add_words(block + 48, position, 4);
}

/* Adds 16 bytes to the sum, and `top` above them. */
static void add(poly1305 *mac, const uint8_t *bytes, limb top) {
    wide carry = 0;
    for (uint_fast8_t i = 0; i < LIMBS; i++) {
        carry += (wide)mac->sum[i] + bytes[i];
        mac->sum[i] = (limb)carry;
        carry >>= LIMB_BITS;
    }
    mac->sum[LIMBS] = (limb)(mac->sum[LIMBS] + carry + top);
}

/* sum = (sum + block + 2^128) * r, reduced until it is below twice 2^130 - 5. Clears the block. */
static void absorb_block(poly1305 *mac, uint8_t *block) {
    add(mac, block, 1);
    memset(block, 0, PRISEC_BLOCK);
    memset(mac->product, 0, sizeof mac->product);
    for (uint_fast8_t i = 0; i <= LIMBS; i++) {
        prisec_poly1305_row(mac->product + i, mac->r, mac->sum[i]);
    }
    /* What lies above 2^130 comes back five times: once where it lies, which is four times, and once shifted. */
    limb *high = mac->product + LIMBS;
    limb top = high[0] & 3;
    high[0] ^= top;
    wide carry = 0;
    for (uint_fast8_t i = 0; i < LIMBS; i++) {
        limb quarter = (limb)((limb)(high[i] >> 2) | (limb)(high[i + 1] << (LIMB_BITS - 2)));
        carry += (wide)mac->product[i] + high[i] + quarter;
        mac->sum[i] = (limb)carry;
        carry >>= LIMB_BITS;
    }
    mac->sum[LIMBS] = (limb)(top + carry);
}

static uint_fast8_t absorb(poly1305 *mac, uint8_t *block, uint_fast8_t filled, const uint8_t *bytes, size_t length) {
    while (length--) {
        block[filled++] = *bytes++;
        if (filled == PRISEC_BLOCK) {
            absorb_block(mac, block);
            filled = 0;
        }
    }
    return filled;
}

static void finish(poly1305 *mac, uint8_t *tag, const uint8_t *mask) {
    /* The sum is at least 2^130 - 5 if adding 5 reaches 2^130. Then adding 5 is, below 2^128, the reduction. */
    wide carry = 5;
    for (uint_fast8_t i = 0; i < LIMBS; i++) {
        carry = (carry + mac->sum[i]) >> LIMB_BITS;
    }
    tag[0] = (uint8_t)(5U & (0U - ((carry + mac->sum[LIMBS]) >> 2)));
    add(mac, tag, 0);
    add(mac, mask, 0);
    for (uint_fast8_t at = 0; at < PRISEC_BLOCK; at++) {
        tag[at] = mac->sum[at];
    }
}

static void authenticate(prisec_job *job, uint8_t key[64]) {
    poly1305 mac;
    uint8_t *block = job->secret.tag;
    keystream(key, job, 0);
    for (uint_fast8_t at = 3; at < PRISEC_BLOCK; at += 4) {
        key[at] &= 0x0F;
        key[at + 1] &= at < 15 ? 0xFC : 0xFF;
    }
    for (uint_fast8_t i = 0; i < LIMBS; i++) {
        mac.r[i] = key[i];
    }
    memset(mac.sum, 0, sizeof mac.sum);
    memset(block, 0, PRISEC_BLOCK);
    uint_fast8_t filled = absorb(&mac, block, 0, job->head, job->head_length);
    filled = absorb(&mac, block, filled, job->tail, job->tail_length);
    if (absorb(&mac, block, filled, job->trailer, job->trailer_length)) {
        absorb_block(&mac, block);
    }
    if (absorb(&mac, block, 0, job->data, job->length)) {
        absorb_block(&mac, block);
    }
    prisec_store32(block, (uint32_t)prisec_associated_length(job));
    prisec_store32(block + 8, (uint32_t)job->length);
    absorb_block(&mac, block);
    finish(&mac, block, key + 16);
    prisec_wipe(&mac, sizeof mac);
}

static void run(prisec_job *job) {
    uint8_t block[64];
    if (job->opening) {
        authenticate(job, block);
    }
    for (size_t done = 0, number = 1; done < job->length; number++) {
        uint_fast8_t count = prisec_up_to(sizeof block, job->length - done);
        keystream(block, job, number);
        prisec_xor(job->data + done, block, count);
        done += count;
    }
    if (!job->opening && !job->untagged) {
        authenticate(job, block);
    }
    prisec_wipe(block, sizeof block);
}

const prisec_suite prisec_chacha20_poly1305 = {16, 32, 16, 0, run, NULL, NULL, NULL};

#endif
