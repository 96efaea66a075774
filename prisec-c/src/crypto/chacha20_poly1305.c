/* ChaCha20-Poly1305 (RFC 8439). */
#include "poly1305.h"

#if !PRISEC_AVR

#define COUNTER 12

PRISEC_INLINE void quarter_round(uint32_t *a, uint32_t *b, uint32_t *c, uint32_t *d) {
    *d = prisec_rotate_right(*d ^ (*a += *b), 16);
    *b = prisec_rotate_right(*b ^ (*c += *d), 20);
    *d = prisec_rotate_right(*d ^ (*a += *b), 24);
    *b = prisec_rotate_right(*b ^ (*c += *d), 25);
}

/* Writes the next block of keystream, and counts it. */
static void next_block(uint32_t out[16], uint32_t in[16]) {
    uint32_t a0 = in[0], a1 = in[1], a2 = in[2], a3 = in[3], b0 = in[4], b1 = in[5], b2 = in[6], b3 = in[7];
    uint32_t c0 = in[8], c1 = in[9], c2 = in[10], c3 = in[11], d0 = in[12], d1 = in[13], d2 = in[14], d3 = in[15];
    for (unsigned left = 10; left; left--) {
        quarter_round(&a0, &b0, &c0, &d0);
        quarter_round(&a1, &b1, &c1, &d1);
        quarter_round(&a2, &b2, &c2, &d2);
        quarter_round(&a3, &b3, &c3, &d3);
        quarter_round(&a0, &b1, &c2, &d3);
        quarter_round(&a1, &b2, &c3, &d0);
        quarter_round(&a2, &b3, &c0, &d1);
        quarter_round(&a3, &b0, &c1, &d2);
    }
    out[0] = a0, out[1] = a1, out[2] = a2, out[3] = a3, out[4] = b0, out[5] = b1, out[6] = b2, out[7] = b3;
    out[8] = c0, out[9] = c1, out[10] = c2, out[11] = c3, out[12] = d0, out[13] = d1, out[14] = d2, out[15] = d3;
    for (size_t i = 0; i < 16; i++) {
        out[i] += in[i];
    }
    in[COUNTER]++;
}

static void authenticate(prisec_job *job, prisec_poly1305 *mac) {
    const uint32_t lengths[4] = {(uint32_t)prisec_associated_length(job), 0, (uint32_t)job->length, 0};
    prisec_absorb_associated(job, false, prisec_poly1305_absorb, mac);
    prisec_absorb_ciphertext(job, prisec_poly1305_absorb, mac);
    prisec_poly1305_absorb(mac, lengths);
    prisec_poly1305_end(job->secret.tag, mac);
}

static void run(prisec_job *job) {
    uint32_t input[16], block[16];
    prisec_poly1305 mac;
    prisec_load_block(input, (const uint8_t *)"expand 32-byte k", PRISEC_BLOCK);
    prisec_load_block(input + 4, job->key, PRISEC_BLOCK);
    prisec_load_block(input + 8, job->key + PRISEC_BLOCK, PRISEC_BLOCK);
    prisec_load_block(input + COUNTER, job->nonce, PRISEC_BLOCK);
    input[COUNTER] = job->untagged ? 1 : 0;
    if (!job->untagged) {
        next_block(block, input);
        prisec_poly1305_begin(&mac, block);
    }
    if (job->opening) {
        authenticate(job, &mac);
    }
    for (size_t done = 0; done < job->length;) {
        size_t count = prisec_up_to(sizeof block, job->length - done);
        next_block(block, input);
        prisec_xor_words(job->data + done, block, count);
        done += count;
    }
    if (!job->opening && !job->untagged) {
        authenticate(job, &mac);
    }
    prisec_wipe_words(input + 4, 32);
    prisec_wipe_words(block, sizeof block);
}

const prisec_suite prisec_chacha20_poly1305 = {16, 32, 16, 0, run, NULL, NULL, NULL};

#endif
