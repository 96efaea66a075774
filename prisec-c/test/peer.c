#include "peer.h"

#include "../src/protocol/envelope.h"

static uint8_t *put_text(uint8_t *out, const char *text) {
    size_t length = strlen(text);
    out = prisec_put_var(out, (uint32_t)length);
    return (uint8_t *)memcpy(out, text, length) + length;
}

static uint8_t *put_id(uint8_t *out, const grant *terms) {
    uint64_t id = (uint64_t)terms->id.high << 32 | terms->id.low;
    for (; id > 0x7F; id >>= 7) {
        *out++ = (uint8_t)id | 0x80;
    }
    *out++ = (uint8_t)id;
    return out;
}

static void key_of(uint8_t *out, const grant *terms) {
    memset(out, (uint8_t)(terms->id.low + terms->reissues), terms->suite->key_bytes);
}

static void origin_of(uint8_t *out, const grant *terms) {
    key_of(out, terms);
    out[0] ^= 0xFF;
}

static void set_nonce(prisec_job *job, const grant *terms, uint32_t number) {
    prisec_put_be32(job->nonce + 4, terms->id.high);
    prisec_put_be32(job->nonce + 8, terms->id.low);
    prisec_put_be32(job->nonce + 12, number);
}

/* By a whole sealing, where the library takes a short cut. */
static PRISEC_NOINLINE void slot_key_of(uint8_t *out, const grant *terms, uint8_t slot) {
    uint8_t sealed[48] = {0};
    prisec_job job = {.suite = terms->suite, .key = out, .data = sealed, .length = terms->suite->key_bytes};
    origin_of(out, terms);
    set_nonce(&job, terms, slot);
    prisec_run(&job);
    memcpy(out, sealed, job.length);
}

size_t renewal_body(uint8_t *out, const grant *terms) {
    out[0] = PRISEC_OK;
    out[1] = terms->retired;
    uint8_t *end = prisec_put_var(prisec_put_var(out + 2, terms->lease), terms->age);
    return (size_t)(prisec_put_var(prisec_put_var(end, UINT32_MAX), terms->lease) - out);
}

size_t grant_body(uint8_t *out, const grant *terms, uint8_t request) {
    out[0] = PRISEC_OK;
    out[1] = terms->retired;
    uint8_t *end = put_id(prisec_put_var(out + 2, terms->lease), terms);
    *end++ = terms->suite->id;
    *end++ = terms->kind;
    key_of(end, terms);
    end = put_text(put_text(end + terms->suite->key_bytes, terms->scope), "phone");
    *end++ = terms->form;
    if (terms->form == PRISEC_PLAIN) {
        return (size_t)(end - out);
    }
    end = prisec_put_var(prisec_put_var(end, (uint32_t)(MADE + terms->made_later)), terms->age);
    *end++ = terms->slots;
    if (request == PRISEC_WRITE) {
        origin_of(end, terms);
        return (size_t)(end - out) + terms->suite->key_bytes;
    }
    if ((*end++ = terms->slot) != 0) {
        slot_key_of(end, terms, terms->slot);
        end += terms->suite->key_bytes;
    }
    if (terms->form == PRISEC_SIGNED) {
        end = (uint8_t *)memset(end, 'P', PRISEC_PUBLIC_KEY_BYTES) + PRISEC_PUBLIC_KEY_BYTES;
    }
    return (size_t)(end - out);
}

size_t seal_reply(uint8_t *bytes, size_t length, const prisec_credentials *to, uint32_t run, uint32_t sequence) {
    uint8_t request[16] = {PRISEC_REQUEST};
    prisec_job job = {
        .suite = to->suite, .key = to->down_key, .head = {PRISEC_REPLY}, .tail = request, .length = length};
    prisec_store32(job.nonce + 4, next_random());
    uint8_t *end = prisec_put_var(job.head + 1, sequence);
    memcpy(end, job.nonce + 4, 12);
    job.head_length = (uint8_t)(end + 12 - job.head);
    end = prisec_put_var(prisec_put_var(prisec_put_var(request + 1, to->number), run), sequence);
    job.tail_length = (size_t)(end - request);
    job.data = memmove(bytes + job.head_length, bytes, length);
    memcpy(bytes, job.head, job.head_length);
    prisec_run(&job);
    return job.head_length + length + to->suite->tag_bytes;
}

size_t open_request(uint8_t *bytes, size_t length, const prisec_credentials *from, prisec_link *header) {
    prisec_reader in = {bytes, length, {0}};
    CHECK(prisec_get_byte(&in) == PRISEC_REQUEST && prisec_get_var(&in) == from->number);
    header->run = prisec_get_var(&in);
    header->sequence = prisec_get_var(&in);
    CHECK(in.at && in.left > from->suite->tag_bytes);
    prisec_job job = {.suite = from->suite, .key = from->up_key, .data = in.at, .opening = true};
    job.head_length = (uint8_t)(in.at - bytes);
    memcpy(job.head, bytes, job.head_length);
    job.length = in.left - from->suite->tag_bytes;
    prisec_put_be32(job.nonce + 8, header->run);
    prisec_put_be32(job.nonce + 12, header->sequence);
    CHECK(prisec_run(&job));
    memmove(bytes, job.data, job.length);
    return job.length;
}

/* Takes the job that sealed the message. Returns the proof's length. */
static size_t add_proof(prisec_job *job, const grant *terms, uint8_t key[32]) {
    uint8_t *end = job->data + job->length + terms->suite->tag_bytes, *start = end;
    CHECK(prisec_make_subject(job));
    job->length = 0;
    for (uint8_t slot = 0; slot < terms->slots; slot++, end += terms->suite->tag_bytes) {
        slot_key_of(key, terms, slot);
        job->data = end;
        prisec_run(job);
    }
    if (terms->form == PRISEC_SIGNED) {
        end = (uint8_t *)memset(end, 'S', PRISEC_SIGNATURE_BYTES) + PRISEC_SIGNATURE_BYTES;
    }
    return (size_t)(end - start);
}

size_t seal_message(uint8_t *out, const grant *terms, uint32_t counter, const prisec_message *message) {
    uint8_t key[32];
    prisec_job job = {.suite = terms->suite, .key = key, .length = message->length};
    job.head[0] = message->retained ? PRISEC_RETAINED : PRISEC_MESSAGE;
    uint8_t *end = prisec_put_var(put_id(job.head + 1, terms), counter);
    if (terms->form != PRISEC_PLAIN) {
        job.head[0] = terms->will ? PRISEC_PROVEN_WILL : (uint8_t)(PRISEC_PROVEN_MESSAGE + message->retained);
        end = prisec_put_var(end, terms->seconds);
    }
    size_t header = (size_t)(end - job.head);
    job.data = out + header;
    key_of(key, terms);
    job.tail = (const uint8_t *)message->topic;
    job.tail_length = strlen(message->topic);
    job.head_length = (uint8_t)(prisec_put_var(end, (uint32_t)job.tail_length) - job.head);
    set_nonce(&job, terms, counter);
    memcpy(out, job.head, header);
    memcpy(job.data, message->payload, message->length);
    prisec_run(&job);
    size_t length = header + message->length + terms->suite->tag_bytes;
    return terms->form == PRISEC_PLAIN ? length : length + add_proof(&job, terms, key);
}
