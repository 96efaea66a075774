/* CCM (RFC 3610) with a nonce of 13 bytes and a tag of 8. */
#include "aead.h"

#if !PRISEC_AVR

enum { COUNTER_FLAGS = 0x01, MAC_FLAGS = 0x19, HAS_ASSOCIATED_DATA = 0x40 };

static void encrypt_mac(prisec_job *job) {
    if (!job->untagged) {
        job->encrypt(job->secret.tag, job->secret.tag, job);
    }
}

/* Adds bytes to the MAC's block, of which `filled` are taken. Returns how many are taken then. */
static uint_fast8_t absorb(prisec_job *job, uint_fast8_t filled, const uint8_t *bytes, size_t length) {
    while (length) {
        if (filled == PRISEC_BLOCK) {
            encrypt_mac(job);
            filled = 0;
        }
        uint_fast8_t count = prisec_up_to((uint_fast8_t)(PRISEC_BLOCK - filled), length);
        prisec_xor(job->secret.tag + filled, bytes, count);
        filled = (uint_fast8_t)(filled + count);
        bytes += count;
        length -= count;
    }
    return filled;
}

/* Encrypts the block of the flags, the nonce and the number. */
static void encrypt_nonce(uint8_t *out, uint8_t flags, size_t number, prisec_job *job) {
    job->nonce[2] = flags;
    job->nonce[16] = (uint8_t)(number >> 8);
    job->nonce[17] = (uint8_t)number;
    job->encrypt(out, job->nonce + 2, job);
}

void prisec_ccm(prisec_job *job) {
    size_t associated = prisec_associated_length(job);
    if (!job->untagged) {
        encrypt_nonce(job->secret.tag, associated ? MAC_FLAGS | HAS_ASSOCIATED_DATA : MAC_FLAGS, job->length, job);
    }
    if (associated) {
        job->secret.tag[0] ^= (uint8_t)(associated >> 8);
        job->secret.tag[1] ^= (uint8_t)associated;
        uint_fast8_t filled = absorb(job, absorb(job, 2, job->head, job->head_length), job->tail, job->tail_length);
        absorb(job, filled, job->trailer, job->trailer_length);
        encrypt_mac(job);
    }
    uint8_t *data = job->data;
    for (size_t left = job->length, block = 1; left; block++) {
        uint_fast8_t count = prisec_up_to(PRISEC_BLOCK, left);
        encrypt_nonce(job->secret.pad, COUNTER_FLAGS, block, job);
        if (!job->opening) {
            prisec_xor(job->secret.tag, data, count);
        }
        prisec_xor(data, job->secret.pad, count);
        if (job->opening) {
            prisec_xor(job->secret.tag, data, count);
        }
        encrypt_mac(job);
        data += count;
        left -= count;
    }
    if (!job->untagged) {
        encrypt_nonce(job->secret.pad, COUNTER_FLAGS, 0, job);
        prisec_xor(job->secret.tag, job->secret.pad, 8);
    }
}

#endif
