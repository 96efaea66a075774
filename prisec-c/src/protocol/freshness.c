/* Whether a genuine message is also new enough, and has not come before. */
#include "clock.h"
#include "envelope.h"

#define WINDOW 32U

/* Bit n of the window is the counter n below the highest. */
static prisec_status admit_counter(prisec_key *key, uint32_t counter, bool record) {
    uint32_t behind = key->trace.counter - counter, window;
    if (counter > key->trace.counter) {
        window = (0U - behind < WINDOW ? key->window << (uint8_t)(0U - behind) : 0) | 1;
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

static PRISEC_NOINLINE bool is_before(const prisec_envelope *envelope, uint32_t moment) {
    return sealed_at(envelope) + prisec_tolerance(envelope->key) < moment;
}

static bool outlived_lease(const prisec_envelope *envelope) {
    const prisec_session *session = envelope->device->state;
    if (envelope->key->trace.kind != PRISEC_COMMANDS) {
        return false;
    }
    return is_before(envelope, session->clock - envelope->key->channel_lease);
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
            bool carry = hash & 1;
            hash >>= 1;
            if (carry) {
                hash ^= 0xEDB88320U;
            }
        }
    }
    return hash;
}

static prisec_status admit_on_topic(const prisec_envelope *envelope, bool record) {
    /* The marks are in the order of their last use. A topic that has none takes the last. */
    prisec_topic_mark *first = ((prisec_session *)envelope->device->state)->topic_marks, *found = first, mark = {0};
    mark.topic = hash_of(envelope->topic);
    while (found->topic != mark.topic && found < first + PRISEC_TOPIC_MARKS - 1) {
        found++;
    }
    if (found->topic == mark.topic) {
        mark = *found;
    }

    uint32_t *newest = &mark.will_at;
    bool will = envelope->delivery == PRISEC_AS_WILL, same_key = false;
    if (!will) {
        /* The date tells apart two keys that were given the same id. The id's bytes are reversed, so that its low bits
         * and the date's do not cancel out. */
        uint32_t key = prisec_load32(envelope->key->trace.number + 4) ^ envelope->key->made;
        newest = &mark.retained_at;
        same_key = mark.key == key;
        if (same_key &&
            (envelope->counter < mark.counter || (envelope->counter == mark.counter && mark.will_came_last))) {
            return PRISEC_TOO_OLD;
        }
        mark.key = key;
        mark.counter = envelope->counter;
    }
    if (!same_key && is_before(envelope, *newest)) {
        return PRISEC_TOO_OLD;
    }
    if (record) {
        prisec_raise(newest, sealed_at(envelope));
        mark.will_came_last = will;
        memmove(first + 1, first, (size_t)((char *)found - (char *)first));
        *first = mark;
    }
    return PRISEC_OK;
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
    if (dated && (outlived_lease(envelope) || (!session->persistent && is_before(envelope, session->subscribed_at)))) {
        return PRISEC_TOO_OLD;
    }
    return admit_counter(key, envelope->counter, record);
}
