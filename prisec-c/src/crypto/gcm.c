/* GCM (NIST SP 800-38D) with a nonce of 12 bytes and a tag of 16. */
#include "ghash.h"

#if !PRISEC_AVR

static void authenticate(prisec_job *job, const uint32_t mask[4]) {
    prisec_ghash hash;
    prisec_ghash_begin(&hash, job->expanded->hash_key);
    prisec_absorb_associated(job, false, prisec_ghash_absorb, &hash);
    prisec_absorb_ciphertext(job, prisec_ghash_absorb, &hash);
    prisec_ghash_end(job->secret.tag, &hash, prisec_associated_length(job), job->length);
    prisec_xor_words(job->secret.tag, mask, PRISEC_BLOCK);
}

void prisec_gcm(prisec_job *job) {
    const uint32_t start[4] = {prisec_load32(job->nonce + 4), prisec_load32(job->nonce + 8),
                               prisec_load32(job->nonce + 12), 0};
    if (job->untagged) {
        prisec_add_keystream(job, 0, start, 2);
        return;
    }
    /* The tag's mask shares its pass with the hash key if that is missing, or else with the first keystream. */
    uint32_t pair[8];
    size_t early = 0;
    prisec_number_block(pair, start, 1);
    if (job->expanded->has_hash_key) {
        early = prisec_up_to(PRISEC_BLOCK, job->length);
        prisec_number_block(pair + 4, start, 2);
        job->suite->encrypt(pair, early ? 2 : 1, job);
    } else {
        pair[4] = pair[5] = pair[6] = pair[7] = 0;
        job->suite->encrypt(pair, 2, job);
        prisec_ghash_prepare(job->expanded->hash_key, pair + 4);
        job->expanded->has_hash_key = true;
    }
    if (job->opening) {
        authenticate(job, pair);
    }
    prisec_xor_words(job->data, pair + 4, early);
    prisec_add_keystream(job, early, start, early ? 3 : 2);
    if (!job->opening) {
        authenticate(job, pair);
    }
    prisec_wipe_words(pair, sizeof pair);
}

#endif
