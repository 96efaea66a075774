#include "wire.h"

uint8_t *prisec_take(prisec_reader *in, size_t count) {
    uint8_t *start = in->at;
    if (!start || count > in->left) {
        in->at = NULL;
        return NULL;
    }
    in->at += count;
    in->left -= count;
    return start;
}

uint8_t prisec_get_byte(prisec_reader *in) {
    const uint8_t *byte = prisec_take(in, 1);
    return byte ? *byte : 0;
}

const uint8_t *prisec_get_id(prisec_reader *in) {
    const uint8_t *start = in->at;
    uint8_t *place = in->number + 8, weight = 1, byte;
    memset(in->number, 0, sizeof in->number);
    /* Each group of seven bits starts one bit lower in its byte than the last. */
    do {
        byte = prisec_get_byte(in);
        unsigned bits = (unsigned)(byte & 0x7F) * weight;
        place[0] |= (uint8_t)bits;
        place[-1] = (uint8_t)(bits >> 8);
        if (weight != 1) {
            place--;
        }
        weight = (uint8_t)(weight >> 1 | weight << 7);
    } while ((byte & 0x80) && place != in->number);
    /* A zero at the end is padding, unless it is the only byte. */
    if (!in->at || (byte == 0 && *start != 0) || (byte & 0x80) || in->number[0]) {
        return in->at = NULL;
    }
    return start;
}

uint32_t prisec_get_var(prisec_reader *in) {
    prisec_get_id(in);
    if (prisec_load32(in->number + 1)) {
        in->at = NULL;
    }
    return prisec_get_be32(in->number + 5);
}

char *prisec_get_text(prisec_reader *in, char *out) {
    uint32_t length = prisec_get_var(in);
    const uint8_t *text = prisec_take(in, length > PRISEC_MAX_TOPIC ? SIZE_MAX : (size_t)length);
    if (!text) {
        return NULL;
    }
    for (const uint8_t *end = in->at; text != end; out++) {
        if (!(*out = (char)*text++)) {
            in->at = NULL;
            return NULL;
        }
    }
    *out = 0;
    return out + 1;
}

uint8_t *prisec_copy_id(uint8_t *out, const uint8_t *id) {
    while ((*out++ = *id++) & 0x80) {
    }
    return out;
}

bool prisec_same_id(const uint8_t *a, const uint8_t *b) {
    for (; *a == *b; a++, b++) {
        if (!(*a & 0x80)) {
            return true;
        }
    }
    return false;
}

/* Never, where a size_t has 16 bits. */
static bool is_too_long(size_t payload) {
    return payload >> 8 >> 8 != 0;
}

#if PRISEC_AVR

typedef char
    the_assembly_knows_the_protocol[offsetof(prisec_frame, capacity) == 2 && offsetof(prisec_frame, length) == 4 &&
                                            PRISEC_TOO_LARGE == STATUS_TOO_LARGE && PRISEC_MAX_TOPIC == LONGEST_TOPIC
                                        ? 1
                                        : -1];

#else

uint8_t *prisec_put_var(uint8_t *out, uint32_t value) {
    for (; value > 0x7F; value >>= 7) {
        *out++ = (uint8_t)value | 0x80;
    }
    *out++ = (uint8_t)value;
    return out;
}

prisec_status prisec_seal_into(prisec_job *job, prisec_frame *frame, const uint8_t *payload, uint8_t copied,
                               uint8_t header, uint8_t slots) {
    size_t length = job->length, total = length + copied + (size_t)(uint8_t)(slots + 1) * job->suite->tag_bytes;
    job->length += (uint8_t)(copied - header);
    if (total < length || total > frame->capacity || is_too_long(job->length)) {
        return PRISEC_TOO_LARGE;
    }
    frame->length = total;
    job->data = frame->bytes + header;
    job->opening = false;
    if (length) {
        memmove(frame->bytes + copied, payload, length);
    }
    memcpy(frame->bytes, job->head, copied);
    prisec_run(job);
    if (PRISEC_ENGINE_FAILED_IN(job)) {
        frame->length = 0;
        return PRISEC_ENGINE_FAILED;
    }
    return PRISEC_OK;
}

#endif

PRISEC_NOINLINE prisec_status prisec_take_rest(prisec_job *job, const prisec_reader *in) {
    job->data = in->at;
    job->length = in->left - job->suite->tag_bytes;
    job->opening = true;
    if (!in->at || job->length > in->left) {
        return PRISEC_MALFORMED;
    }
    return is_too_long(job->length) ? PRISEC_TOO_LARGE : PRISEC_OK;
}

prisec_status prisec_foreign(uint8_t first) {
    if ((first & 0xF0) != PRISEC_MESSAGE) {
        return PRISEC_NOT_SEALED;
    }
    bool known = first <= PRISEC_HINT || (first >= PRISEC_PROVEN_MESSAGE && first <= PRISEC_PROVEN_WILL);
    return known ? PRISEC_MALFORMED : PRISEC_UNSUPPORTED_VERSION;
}
