/* What a writer or a reader asks of the gateway, and when. */
#include "keys.h"

#define MOST_DOUBLINGS 5U

/* The abilities, a set of suites whose ids are at most 28, and the implementation. */
#define MOST_ABOUT_CLIENT 6U

#define IMPLEMENTATION_C 1U

/* A text's length, and then a size, the battery level and the rest. */
#define MOST_AROUND_TEXT (8U + MOST_ABOUT_CLIENT)

/* A first try waits only for the second to end. Retries follow after 4, 8, 16, 32 and then every 64 seconds. */
static bool is_due(const prisec_call *call) {
    if (!(call->flags & PRISEC_DUE)) {
        return false;
    }
    return call->tries ? call->age >> call->tries >= 2 : call->age != 0;
}

/* Returns the end of the field, or NULL if the frame is too small for it and the few bytes after it. */
static uint8_t *put_text(const prisec_frame *frame, const char *text) {
    size_t length = strlen(text);
    if (length > PRISEC_MAX_TOPIC || frame->capacity < length + MOST_AROUND_TEXT) {
        return NULL;
    }
    uint8_t *end = prisec_put_var(frame->bytes, (uint32_t)length);
    return (uint8_t *)memcpy(end, text, length) + length;
}

/* Bit (id - 1) for each suite that the firmware has. */
static uint32_t suites_of(const prisec_device *device) {
    uint32_t bits = 0;
    const prisec_suite *const *next = device->suites;
    for (const prisec_suite *suite = device->credentials->suite; suite; suite = next ? *next++ : NULL) {
        bits |= (uint32_t)1 << (suite->id - 1);
    }
    return bits;
}

/* Seals the fields at the frame's start, and notes the sequence that a reply must have. */
static prisec_status finish(const prisec_device *device, prisec_frame *frame, uint8_t type, uint8_t *end,
                            uint32_t *sequence) {
    if (!end) {
        return PRISEC_TOO_LARGE;
    }
    if (type != PRISEC_RENEW && type != PRISEC_CHECK) {
        *end++ = PRISEC_ABILITIES;
        end = prisec_put_var(end, suites_of(device));
        *end++ = IMPLEMENTATION_C;
    }
    prisec_status status = prisec_request(device, frame, type, frame->bytes, (size_t)(end - frame->bytes));
    if (status == PRISEC_OK) {
        memcpy(sequence, &((const prisec_link *)device->state)->sequence, sizeof *sequence);
    }
    return status;
}

static prisec_status send_check(const prisec_device *device, prisec_frame *frame, prisec_key *place) {
    uint8_t *end = NULL;
    if (frame->capacity >= place->check_length) {
        end = (uint8_t *)memcpy(frame->bytes, prisec_check_fields(place), place->check_length) + place->check_length;
    }
    prisec_status status = finish(device, frame, PRISEC_CHECK, end, &place->call.sequence);
    /* Otherwise the message would wait for ever, and all others behind it. */
    if (status != PRISEC_OK) {
        place->call.flags = 0;
        place->call.refusal = (uint8_t)status;
    }
    return status;
}

static PRISEC_NOINLINE prisec_status send(const prisec_device *device, prisec_frame *frame, prisec_call *call,
                                          uint8_t battery) {
    if (call->role == PRISEC_CHECKING) {
        return send_check(device, frame, (prisec_key *)call);
    }
    uint8_t *end = NULL, type = call->role == PRISEC_FETCHING ? PRISEC_READ : PRISEC_RENEW;
    if (call->role == PRISEC_ASKING) {
        const prisec_key *key = (const prisec_key *)call;
        type = PRISEC_WRITE;
        if ((end = put_text(frame, key->names)) != NULL) {
            end = prisec_put_var(end, key->trace.counter);
        }
    } else if (frame->capacity >= sizeof call->id + MOST_ABOUT_CLIENT) {
        end = prisec_copy_id(frame->bytes, call->id);
    }
    if (end && type != PRISEC_READ) {
        *end++ = battery > 100 ? PRISEC_BATTERY_UNKNOWN : battery;
    }
    return finish(device, frame, type, end, &call->sequence);
}

prisec_status prisec_poll(const prisec_device *device, prisec_frame *request, uint8_t battery_percent, uint32_t now) {
    request->length = 0;
    if (!prisec_enter(device, now)) {
        return PRISEC_NOT_STARTED;
    }
    PRISEC_FOR_EACH_CALL(call, device) {
        /* A request that cannot be written waits like a lost one, so that it does not hold up the others. */
        if (is_due(call)) {
            call->sequence = 0;
            call->age = 0;
            call->flags &= PRISEC_DUE | PRISEC_HELD;
            if (call->tries < MOST_DOUBLINGS) {
                call->tries++;
            }
            return send(device, request, call, battery_percent);
        }
    }
    return PRISEC_IDLE;
}

prisec_status prisec_listen(const prisec_device *device, prisec_frame *request, const char *filter) {
    prisec_session *session = device->state;
    request->length = 0;
    if (!prisec_has_session(device)) {
        return PRISEC_NOT_STARTED;
    }
    if (!*filter) {
        return PRISEC_BAD_TOPIC;
    }
    return finish(device, request, PRISEC_LISTEN, put_text(request, filter), &session->listen_sequence);
}

void prisec_reconnected(const prisec_device *device) {
    if (prisec_has_session(device)) {
        /* What was sent may be lost, and what was refused may be allowed by now. */
        PRISEC_FOR_EACH_CALL(call, device) {
            call->age = PRISEC_AGES_AGO;
            call->tries = 0;
            call->flags |= PRISEC_HELD;
        }
    }
}

void prisec_end_leases(const prisec_device *device) {
    prisec_reconnected(device);
    if (prisec_has_session(device)) {
        prisec_let_pass(device, UINT16_MAX);
    }
}
