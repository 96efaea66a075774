/* CCM (RFC 3610) with a nonce of 13 bytes and a tag of 8. */
#include "words.h"

#if !PRISEC_AVR

enum { COUNTER_FLAGS = 0x01, MAC_FLAGS = 0x19, HAS_ASSOCIATED_DATA = 0x40 };

/* The pair's first block is the MAC, which is encrypted only when the next block comes. That block's keystream can
 * then share the pass. */
typedef struct {
    prisec_job *job;
    uint32_t pair[8];
} ccm;

static void add_to_mac(ccm *state, const uint32_t block[4]) {
    for (size_t i = 0; i < 4; i++) {
        state->pair[i] ^= block[i];
    }
}

static void absorb(void *mac, const uint32_t block[4]) {
    ccm *state = mac;
    state->job->suite->encrypt(state->pair, 1, state->job);
    add_to_mac(state, block);
}

static void add_plaintext(ccm *state, const uint8_t *bytes, size_t count) {
    uint32_t block[4];
    prisec_load_block(block, bytes, count);
    add_to_mac(state, block);
    prisec_wipe_words(block, sizeof block);
}

void prisec_ccm(prisec_job *job) {
    uint32_t start[4];
    job->nonce[2] = COUNTER_FLAGS;
    prisec_load_block(start, job->nonce + 2, 14);
    if (job->untagged) {
        prisec_add_keystream(job, 0, start, 1);
        return;
    }
    ccm state;
    uint32_t *keystream = state.pair + 4;
    state.job = job;
    prisec_number_block(state.pair, start, job->length);
    prisec_number_block(keystream, start, 0);
    state.pair[0] |= prisec_associated_length(job) ? MAC_FLAGS | HAS_ASSOCIATED_DATA : MAC_FLAGS;
    prisec_absorb_associated(job, true, absorb, &state);

    uint8_t *data = job->data;
    for (size_t left = job->length, number = 1; left; number++) {
        size_t count = prisec_up_to(PRISEC_BLOCK, left);
        prisec_number_block(keystream, start, number);
        job->suite->encrypt(state.pair, 2, job);
        if (!job->opening) {
            add_plaintext(&state, data, count);
        }
        prisec_xor_words(data, keystream, count);
        if (job->opening) {
            add_plaintext(&state, data, count);
        }
        data += count;
        left -= count;
    }
    prisec_number_block(keystream, start, 0);
    job->suite->encrypt(state.pair, 2, job);
    add_to_mac(&state, keystream);
    prisec_store_block(job->secret.tag, state.pair);
    prisec_wipe_words(state.pair, sizeof state.pair);
}

#endif
