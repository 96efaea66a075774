/* The tags that show who sealed a message. */
#include "../crypto/sha256.h"
#include "envelope.h"

#define LONGEST_SUBJECT 255U

#ifndef PRISEC_NO_SHA256
static PRISEC_NOINLINE void hash_subject(prisec_job *job, size_t sealed_length) {
    prisec_sha256 hash;
    prisec_sha256_begin(&hash);
    prisec_sha256_add(&hash, job->head, job->head_length);
    prisec_sha256_add(&hash, job->tail, job->tail_length);
    prisec_sha256_add(&hash, job->data, sealed_length);
    prisec_sha256_end(job->head + 1, &hash);
    job->head[0] = 0;
    job->head_length = 1 + PRISEC_SHA256_BYTES;
    job->tail_length = 0;
}
#endif

bool prisec_make_subject(prisec_job *job) {
    size_t associated = job->head_length + job->tail_length, sealed_length = job->length + job->suite->tag_bytes;
    uint8_t head_length = job->head_length, *head = job->head + (associated < 0x80 ? 1 : 2);
    job->head_length = (uint8_t)(head + head_length - job->head);
    memmove(head, job->head, head_length);
    prisec_put_var(job->head, (uint32_t)associated);
    job->trailer = job->data;
    if (job->head_length + job->tail_length + sealed_length <= LONGEST_SUBJECT) {
        job->trailer_length = (uint8_t)sealed_length;
        return true;
    }
#ifdef PRISEC_NO_SHA256
    return false;
#else
    hash_subject(job, sealed_length);
    return true;
#endif
}

/* Writes or checks one slot's tag, as the job's `opening` says. */
static PRISEC_NOINLINE bool run_slot(prisec_job *job, const uint8_t *slot_key, uint8_t slot) {
    uint8_t *data = job->data;
    size_t length = job->length;
    job->key = slot_key;
    job->data += length + (size_t)(uint8_t)(slot + 1) * job->suite->tag_bytes;
    job->length = 0;
    bool right = prisec_run(job);
    job->data = data;
    job->length = length;
    return right;
}

/* Borrows the job, which an 8-bit chip has no room to copy. */
static void derive(uint8_t *slot_key, prisec_envelope *envelope, uint8_t slot) {
    prisec_job *job = &envelope->job;
    uint8_t *data = job->data, head_length = job->head_length, trailer_length = job->trailer_length;
    size_t length = job->length, tail_length = job->tail_length;
    job->key = envelope->key->proof_key;
    job->length = job->suite->key_bytes;
    job->data = memset(slot_key, 0, job->length);
    job->tail_length = job->head_length = job->trailer_length = 0;
    job->untagged = true;
    prisec_put_be32(job->nonce + 12, slot);
    prisec_run(job);
    prisec_put_be32(job->nonce + 12, envelope->counter);
    job->untagged = false;
    job->data = data;
    job->length = length;
    job->head_length = head_length;
    job->tail_length = tail_length;
    job->trailer_length = trailer_length;
}

/* The cache knows a key by its address, which all slot keys share. But the origin always comes between two of them. */
static void write_tags(prisec_envelope *envelope) {
    uint8_t slot_key[sizeof envelope->key->proof_key];
    for (uint8_t slot = 0; slot < envelope->key->slots; slot++) {
        derive(slot_key, envelope, slot);
        if (!PRISEC_ENGINE_FAILED_IN(&envelope->job)) {
            run_slot(&envelope->job, slot_key, slot);
        }
        if (PRISEC_ENGINE_FAILED_IN(&envelope->job)) {
            break;
        }
    }
    prisec_wipe(slot_key, sizeof slot_key);
    envelope->job.key = NULL;
    if (envelope->job.cache) {
        envelope->job.cache->key = NULL;
    }
}

prisec_status prisec_prove(prisec_envelope *envelope) {
    if (!prisec_make_subject(&envelope->job)) {
        return PRISEC_TOO_LARGE;
    }
    write_tags(envelope);
    return PRISEC_ENGINE_FAILED_IN(&envelope->job) ? PRISEC_ENGINE_FAILED : PRISEC_OK;
}

prisec_status prisec_verify_slot(prisec_envelope *envelope) {
    if (!prisec_make_subject(&envelope->job)) {
        return PRISEC_TOO_LARGE;
    }
    if (run_slot(&envelope->job, envelope->key->proof_key, envelope->key->slot)) {
        return PRISEC_OK;
    }
    return PRISEC_ENGINE_FAILED_IN(&envelope->job) ? PRISEC_ENGINE_FAILED : PRISEC_BAD_PROOF;
}
