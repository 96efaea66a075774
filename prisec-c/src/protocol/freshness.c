/* Whether a genuine message is also new enough, and has not come before. */
#include "clock.h"
#include "envelope.h"

#define WINDOW 32U
#define VALUES (sizeof((prisec_topic_mark *)0)->values / sizeof(prisec_value_mark))

/* It takes the place of the lowest bit of a mark's hash, since an UNO has no RAM to spare. */
#define WILL_CAME_LAST UINT32_C(1)

/* Bit n of the window is the counter n below the highest. */
static prisec_status admit_counter(prisec_key *key, uint32_t counter, bool record) {
    uint32_t behind = key->trace.counter - counter, window;
    if (counter > key->trace.counter) {
        window = (behind > UINT32_MAX - (WINDOW - 1) ? key->window << (uint8_t)(0U - behind) : 0) | 1;
    } else {
        if (behind >= WINDOW) {
            return PRISEC_TOO_OLD;
        }
        window = key->window | (uint32_t)1 << (uint8_t)behind;
        if (window == key->window) {
            return PRISEC_DUPLICATE;
        }
        if ((uint8_t)behind && key->trace.kind == PRISEC_COMMANDS) {
            return PRISEC_TOO_OLD;
        }
    }
    if (record) {
        prisec_raise(&key->trace.counter, counter);
        key->window = window;
        key->trace.in_use = true;
    }
    return PRISEC_OK;
}

/* On the session's clock. A time in the future counts as now. */
static PRISEC_NOINLINE uint32_t sealed_at(const prisec_envelope *envelope) {
    uint32_t now = ((const prisec_session *)envelope->device->state)->clock, born = envelope->key->born;
    uint32_t age = now - born;
    return born + (envelope->seconds < age ? envelope->seconds : age);
}

/* Whether it was sealed before the moment, by more than the tolerance and so many seconds. */
static PRISEC_NOINLINE bool is_before(const prisec_envelope *envelope, const uint32_t *moment, uint16_t seconds) {
    uint16_t tolerance = prisec_tolerance(envelope->key);
    return sealed_at(envelope) + tolerance + seconds < *moment;
}

static bool outlived_lease(const prisec_envelope *envelope) {
    const prisec_session *session = envelope->device->state;
    if (envelope->key->trace.kind != PRISEC_COMMANDS) {
        return false;
    }
    return is_before(envelope, &session->clock, envelope->key->channel_lease);
}

bool prisec_needs_channel_lease(const prisec_envelope *envelope) {
    if (envelope->key->form == PRISEC_PLAIN || envelope->key->channel_lease) {
        return false;
    }
    return outlived_lease(envelope);
}

/* CRC-32. Two topics that collide share a mark, so the older of their values may be refused. */
static uint32_t hash_of(const char *topic) {
    uint32_t hash = UINT32_MAX;
    while (*topic) {
        hash ^= (uint8_t)*topic++;
        for (uint8_t bit = 0; bit < 8; bit++) {
            uint8_t low = (uint8_t)hash;
            hash >>= 1;
            if (low & 1) {
                hash ^= 0xEDB88320U;
            }
        }
    }
    return hash;
}

/* `newest` is the time of the topic's newest message of this type. Where a counter has decided, it is only recorded. */
static prisec_status admit_by_time(const prisec_envelope *envelope, uint32_t *newest, bool decided, bool record) {
    if (!decided && is_before(envelope, newest, 0)) {
        return PRISEC_TOO_OLD;
    }
    if (record) {
        prisec_raise(newest, sealed_at(envelope));
    }
    return PRISEC_OK;
}

/* Time cannot order values that were sealed within the tolerance of each other. So a mark has the last counter of
 * several keys, in the order of their last use. */
static prisec_status admit_value(const prisec_envelope *envelope, prisec_topic_mark *mark, bool record) {
    /* The date tells apart two keys that were given the same id. The id's bytes are reversed, so that its low bits and
     * the date's do not cancel out. */
    uint32_t key = prisec_load32(envelope->key->trace.number + 4) ^ envelope->key->made;
    prisec_value_mark *value = mark->values;
    while (value->key != key && value < mark->values + VALUES - 1) {
        value++;
    }
    bool last_key = false;
    if (value->key == key) {
        last_key = value == mark->values;
        if (envelope->counter < value->counter ||
            (envelope->counter == value->counter && (!last_key || (mark->topic & WILL_CAME_LAST)))) {
            return PRISEC_TOO_OLD;
        }
    }
    prisec_status status = admit_by_time(envelope, &mark->retained_at, last_key, record);
    if (status == PRISEC_OK && record) {
        value->key = key;
        value->counter = envelope->counter;
        prisec_move_to_front(mark->values, value, sizeof *value);
    }
    return status;
}

static prisec_status admit_on_topic(const prisec_envelope *envelope, bool record) {
    /* The marks are in the order of their last use. A topic that has none takes the last. */
    prisec_topic_mark *marks = ((prisec_session *)envelope->device->state)->topic_marks, *mark = marks;
    uint32_t topic = hash_of(envelope->topic) & ~WILL_CAME_LAST;
    while ((mark->topic & ~WILL_CAME_LAST) != topic) {
        if (mark == marks + PRISEC_TOPIC_MARKS - 1) {
            if (!record) {
                return PRISEC_OK;
            }
            prisec_wipe(mark, sizeof *mark);
            break;
        }
        mark++;
    }
    prisec_status status;
    if (envelope->delivery == PRISEC_AS_WILL) {
        topic |= WILL_CAME_LAST;
        status = admit_by_time(envelope, &mark->will_at, false, record);
    } else {
        status = admit_value(envelope, mark, record);
    }
    if (status == PRISEC_OK && record) {
        mark->topic = topic;
        prisec_move_to_front(marks, mark, sizeof *mark);
    }
    return status;
}

PRISEC_NOINLINE prisec_status prisec_admit(const prisec_envelope *envelope, bool record) {
    const prisec_session *session = envelope->device->state;
    prisec_key *key = envelope->key;
    bool dated = key->form != PRISEC_PLAIN;
    if (envelope->delivery != PRISEC_AS_LIVE) {
        if (key->trace.kind != PRISEC_STATE_KIND) {
            return PRISEC_NOT_RETAINABLE;
        }
        return dated ? admit_on_topic(envelope, record) : PRISEC_OK;
    }
    if (dated && (outlived_lease(envelope) || is_before(envelope, &session->subscribed_at, 0))) {
        return PRISEC_TOO_OLD;
    }
    return admit_counter(key, envelope->counter, record);
}
