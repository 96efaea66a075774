#include "clock.h"

#define START 0x80000000UL

/* So that a link which is always slow is not asked without end. A key's `slow_answers` counts up to this, and a quick
 * answer sets it to this at once. While it is 0, the key's `born` is no estimate. */
#define REPEATS 2U

/* 5 seconds and 1% of the lease. */
uint16_t prisec_tolerance(const prisec_key *key) {
    return (uint16_t)(5 + key->channel_lease / 100U);
}

/* An unknown time counts as none, which keeps every rule at its strictest until the gateway tells how long it was. */
void prisec_advance_clock(prisec_session *session, uint16_t seconds) {
    if (seconds == UINT16_MAX) {
        session->time_lost = true;
        seconds = 0;
    }
    session->clock = (uint32_t)((session->clock + seconds) | START);
}

PRISEC_NOINLINE void prisec_raise(uint32_t *value, uint32_t to) {
    if (to > *value) {
        *value = to;
    }
}

/* The epoch is the date at which the clock would have read 0, and is 0 until an answer tells it. Nothing but a lost
 * time is measured by dates. `delay` is a slow answer's round trip, or 0, and only makes a lost time look shorter. */
static void compare_dates(prisec_session *session, uint32_t date, uint8_t delay) {
    bool lost = session->time_lost;
    session->time_lost = false;
    if (session->epoch) {
        if (lost) {
            prisec_raise(&session->clock, date - session->epoch);
        }
        if (delay) {
            return;
        }
    }
    session->epoch = date - session->clock + delay;
}

void prisec_take_age(prisec_session *session, prisec_key *key, prisec_reader *in) {
    uint8_t round_trip = key->call.age;
    bool slow = round_trip > prisec_tolerance(key);
    uint32_t age = prisec_get_var(in);
    if (in->at) {
        compare_dates(session, key->made + age, slow ? round_trip : 0);
    }
    /* The key was born at most a round trip before `latest`. A writer counts from the answer and a reader from its
     * request, so a delay only makes messages look older. */
    uint32_t latest = session->clock - age;
    uint8_t earlier = key->call.role == PRISEC_ASKING || key->call.role == PRISEC_WRITER ? 0 : round_trip;
    /* A slow answer moves an estimate only as far as it must. A quick one replaces it, because clocks drift. */
    if (slow && key->slow_answers) {
        uint32_t gap = latest - key->born;
        earlier = (uint8_t)(gap >> 31 ? 0 : gap < round_trip ? gap : round_trip);
    }
    key->born = latest - earlier;
    if (slow && key->slow_answers < REPEATS) {
        key->slow_answers++;
        key->call.flags |= PRISEC_HELD;
    } else {
        key->slow_answers = REPEATS;
    }
}

PRISEC_NOINLINE void prisec_note_subscription(prisec_session *session) {
    if (!session->subscribed_at) {
        session->subscribed_at = session->clock;
        /* Time that was lost before must not be counted as time since. */
        session->time_lost = false;
    }
}

void prisec_use_persistent_session(const prisec_device *device) {
    if (prisec_has_session(device)) {
        /* No message is from before the clock's first moment. */
        ((prisec_session *)device->state)->subscribed_at = 1;
    }
}
