#include "peer.h"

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

size_t grant_body(uint8_t *out, const grant *terms) {
    out[0] = PRISEC_OK;
    out[1] = terms->retired;
    uint8_t *end = put_id(prisec_put_var(out + 2, terms->lease), terms);
    *end++ = terms->suite->id;
    *end++ = terms->kind;
    key_of(end, terms);
    return (size_t)(put_text(put_text(end + terms->suite->key_bytes, terms->scope), "phone") - out);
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

size_t seal_message(uint8_t *out, const grant *terms, uint32_t counter, const prisec_message *message) {
    uint8_t key[32];
    prisec_job job = {.suite = terms->suite, .key = key, .length = message->length};
    job.head[0] = message->retained ? PRISEC_RETAINED : PRISEC_MESSAGE;
    uint8_t *end = prisec_put_var(put_id(job.head + 1, terms), counter);
    size_t header = (size_t)(end - job.head);
    job.data = out + header;
    key_of(key, terms);
    job.tail = (const uint8_t *)message->topic;
    job.tail_length = strlen(message->topic);
    job.head_length = (uint8_t)(prisec_put_var(end, (uint32_t)job.tail_length) - job.head);
    prisec_put_be32(job.nonce + 4, terms->id.high);
    prisec_put_be32(job.nonce + 8, terms->id.low);
    prisec_put_be32(job.nonce + 12, counter);
    memcpy(out, job.head, header);
    memcpy(job.data, message->payload, message->length);
    prisec_run(&job);
    return header + message->length + terms->suite->tag_bytes;
}
