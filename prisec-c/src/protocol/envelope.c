#include "envelope.h"

uint8_t prisec_describe(prisec_envelope *envelope) {
    const prisec_key *key = envelope->key;
    prisec_job *job = &envelope->job;
    prisec_put_be32(job->nonce, 0);
    /* A word at a time, an 8-bit chip copies this without a loop. */
    prisec_store32(job->nonce + 4, prisec_load32(key->trace.number));
    prisec_store32(job->nonce + 8, prisec_load32(key->trace.number + 4));
    prisec_put_be32(job->nonce + 12, envelope->counter);
    job->key = key->material;
    job->cache = envelope->device->cache;
    job->tail = (const uint8_t *)envelope->topic;
    job->tail_length = envelope->topic_length;
    job->trailer = job->tail;
    job->trailer_length = 0;
    job->untagged = false;

    uint8_t first = (uint8_t)(PRISEC_PROVEN_MESSAGE + envelope->delivery);
    if (key->form == PRISEC_PLAIN) {
        first = first == PRISEC_PROVEN_MESSAGE ? PRISEC_MESSAGE : PRISEC_RETAINED;
    }
    job->head[0] = first;
    uint8_t *end = prisec_copy_id(job->head + 1, key->call.id);
    end = prisec_put_var(end, envelope->counter);
    if (envelope->key->form != PRISEC_PLAIN) {
        end = prisec_put_var(end, envelope->seconds);
    }
    job->head_length = (uint8_t)(prisec_put_var(end, (uint32_t)job->tail_length) - job->head);
    return (uint8_t)(end - job->head);
}
