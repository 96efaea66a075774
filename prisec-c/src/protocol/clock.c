#include "clock.h"

#define START 0x80000000UL

/* 5 seconds and 1% of the lease. */
uint16_t prisec_tolerance(const prisec_key *key) {
    return (uint16_t)(5 + key->channel_lease / 100U);
}

/* An unknown time counts as none, which keeps every rule at its strictest until the gateway tells how long it was. */
void prisec_advance_clock(prisec_session *session, uint16_t seconds) {
    if (seconds == UINT16_MAX) {
        session->time_lost = session->has_epoch;
        seconds = 0;
    }
    session->clock = (uint32_t)((session->clock + seconds) | START);
}

void prisec_raise(uint32_t *value, uint32_t to) {
    if (to > *value) {
        *value = to;
    }
}

/* The epoch is the date at which the clock would have read 0. Nothing but a lost time is measured by dates. */
static void compare_dates(prisec_session *session, uint32_t date) {
    if (session->time_lost) {
        prisec_raise(&session->clock, date - session->epoch);
    }
    session->time_lost = false;
    session->has_epoch = true;
    session->epoch = date - session->clock;
}

void prisec_take_age(prisec_session *session, prisec_key *key, prisec_reader *in) {
    uint32_t age = prisec_get_var(in);
    uint8_t round_trip = key->call.age;
    if (round_trip > prisec_tolerance(key)) {
        key->call.flags |= PRISEC_HELD;
    } else if (in->at) {
        compare_dates(session, key->made + age);
    }
    /* A writer counts from the answer and a reader from its request, so a delay only makes messages look older. */
    if (key->call.role == PRISEC_ASKING || key->call.role == PRISEC_WRITER) {
        round_trip = 0;
    }
    key->born = session->clock - age - round_trip;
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
        ((prisec_session *)device->state)->persistent = true;
    }
}
