#include "clock.h"

#define REFUSAL_SECONDS 60U

/* A request that had to be sent again shows that the gateway is silent. */
#define TRIES_OF_SILENCE 2U

#define TRACES (sizeof((prisec_session *)0)->traces / sizeof(prisec_trace))

/* A macro, since a call would make prisec_enter save its registers. */
#define HAS_SESSION(device)                                                                                            \
    ((device)->state_bytes >= sizeof(prisec_smallest_state) && ((const prisec_link *)(device)->state)->run)

prisec_key *prisec_key_after(const prisec_device *device, prisec_call *call) {
    prisec_session *session = device->state;
    prisec_key *next = call == &session->fetch ? prisec_first_key(device) : (prisec_key *)call + 1;
    return (size_t)((char *)next - (char *)session) <= device->state_bytes - sizeof *next ? next : NULL;
}

PRISEC_NOINLINE bool prisec_has_session(const prisec_device *device) {
    return HAS_SESSION(device);
}

static uint8_t older(uint8_t age, uint8_t seconds) {
    age = (uint8_t)(age + seconds);
    return age < seconds ? PRISEC_AGES_AGO : age;
}

void prisec_let_pass(const prisec_device *device, uint16_t seconds) {
    prisec_session *session = device->state;
    uint8_t few = (uint8_t)(seconds >> 8 ? PRISEC_AGES_AGO : seconds);
    prisec_advance_clock(session, seconds);
    session->fetch.age = older(session->fetch.age, few);
    prisec_key *key = prisec_first_key(device);
    size_t room = device->state_bytes - sizeof(prisec_smallest_state);
    for (;; room -= sizeof *key, key++) {
        key->call.age = older(key->call.age, few);
        key->idle = older(key->idle, few);
        uint16_t left = (uint16_t)(key->lease - seconds);
        if (key->lease <= seconds) {
            left = 0;
            if (seconds == UINT16_MAX) {
                /* The clock no longer tells the key's age. */
                key->slow_answers = 0;
            }
        }
        key->lease = left;
        if (room < sizeof *key) {
            return;
        }
    }
}

bool prisec_enter(const prisec_device *device, uint32_t now) {
    prisec_session *session = device->state;
    if (!HAS_SESSION(device)) {
        return false;
    }
    /* A step back looks like a very long time, which is the safe mistake. */
    uint32_t before = session->now;
    session->now = now;
    prisec_let_pass(device, prisec_clamp(now - before));
    return true;
}

const prisec_suite *prisec_suite_of(const prisec_device *device, uint8_t id) {
    const prisec_suite *const *next = device->suites, *suite = device->credentials->suite;
    while (suite && suite->id != id) {
        suite = next ? *next++ : NULL;
    }
    return suite;
}

bool prisec_is_ready(prisec_key *key) {
    bool held = key->call.flags & PRISEC_HELD;
    key->idle = 0;
    if (held || key->lease <= key->half_lease) {
        key->call.flags |= PRISEC_DUE;
    }
    return key->lease && (!held || key->call.tries >= TRIES_OF_SILENCE);
}

prisec_status prisec_outcome(prisec_call *call) {
    uint8_t refusal = call->refusal;
    if (refusal && call->age < REFUSAL_SECONDS) {
        /* An id that is unknown now may be the next to be issued. */
        if (refusal == PRISEC_UNKNOWN_KEY) {
            call->refusal = 0;
        }
        return (prisec_status)refusal;
    }
    if (!(call->flags & PRISEC_DUE)) {
        call->refusal = 0;
        call->flags = PRISEC_DUE;
        call->age = PRISEC_AGES_AGO;
    }
    return PRISEC_WAIT;
}

static bool is_above(const prisec_trace *trace, const uint8_t *number) {
    return memcmp(trace->number, number, sizeof trace->number) > 0;
}

/* A later key that is held for reading the same writer and scope, or NULL. */
static prisec_key *successor(const prisec_device *device, const prisec_key *key, bool must_cover) {
    PRISEC_FOR_EACH_KEY(later, device) {
        if (later->call.role == PRISEC_READER && later->covers >= must_cover && later->trace.kind == key->trace.kind &&
            is_above(&later->trace, key->trace.number) && memcmp(later->names, key->names, sizeof key->names) == 0) {
            return later;
        }
    }
    return NULL;
}

/* A free place, a refusal, a retired key, one with a successor, the others by their last use, and a key that is being
 * asked for. A CHECK is kept as firmly as that while its message may come for the answer, and then as a refusal. */
static uint8_t worth(const prisec_device *device, const prisec_key *key) {
    if (key->call.role == PRISEC_CHECKED) {
        return key->call.age < REFUSAL_SECONDS ? UINT8_MAX : 1;
    }
    if (key->call.role == PRISEC_ASKING || key->call.role == PRISEC_CHECKING) {
        return key->call.flags & PRISEC_DUE ? UINT8_MAX : 1;
    }
    if (key->call.role == PRISEC_FREE) {
        return 0;
    }
    if (key->retired) {
        return 2;
    }
    return (uint8_t)(successor(device, key, false) ? 3 : key->idle > 250 ? 4 : 254 - key->idle);
}

prisec_key *prisec_make_room(const prisec_device *device, const prisec_key *kept) {
    prisec_key *least = NULL;
    uint8_t least_worth = UINT8_MAX;
    PRISEC_FOR_EACH_KEY(key, device) {
        uint8_t its_worth = worth(device, key);
        if (key != kept && (!least || its_worth < least_worth)) {
            least = key;
            least_worth = its_worth;
        }
    }
    if (least) {
        prisec_forget(device, least);
    }
    return least;
}

PRISEC_NOINLINE void prisec_move_to_front(void *list, void *entry, uint8_t size) {
    for (uint8_t *low = entry, *high = low + size; low != list;) {
        uint8_t byte = *--low;
        *low = *--high;
        *high = byte;
    }
}

/* Being granted a key again must let no message in twice. So each key that was read and forgotten has one of these:
 *
 *   a trace   which says how far the reader got. There are only a few.
 *   a cover   from a successor, which shuts the earlier keys of that one writer and scope.
 *   the mark  which shuts every key up to it, and so is the last resort. */
enum { UNCOVERED = 1, COVERED };

/* Command keys change every minute, and would soon raise a shared mark past every other key. */
static PRISEC_NOINLINE uint8_t *mark_for(prisec_session *session, const prisec_trace *trace) {
    return trace->kind == PRISEC_COMMANDS ? session->untraced[1] : session->untraced[0];
}

static void raise_mark(prisec_session *session, const prisec_trace *trace) {
    uint8_t *mark = mark_for(session, trace);
    if (is_above(trace, mark)) {
        memcpy(mark, trace->number, sizeof trace->number);
    }
}

static void leave_trace(prisec_session *session, const prisec_key *key, bool covered) {
    prisec_trace *trace = session->traces;
    while (trace->in_use && trace < session->traces + TRACES - 1) {
        trace++;
    }
    if (trace->in_use == UNCOVERED) {
        raise_mark(session, trace);
    }
    *trace = key->trace;
    trace->in_use = covered ? COVERED : UNCOVERED;
    prisec_move_to_front(session->traces, trace, sizeof *trace);
}

void prisec_recall(const prisec_device *device, prisec_key *key) {
    prisec_session *session = device->state;
    /* It may be a key whose trace is gone, so only retained messages open under it. */
    if (!is_above(&key->trace, mark_for(session, &key->trace)) || successor(device, key, true)) {
        key->trace.counter = UINT32_MAX;
        key->trace.in_use = true;
    }
    for (prisec_trace *trace = session->traces; trace < session->traces + TRACES; trace++) {
        if (trace->in_use && trace->check == key->trace.check &&
            memcmp(trace->number, key->trace.number, sizeof trace->number) == 0) {
            key->trace = *trace;
            trace->in_use = false;
        }
    }
    if (key->trace.in_use) {
        key->window = UINT32_MAX;
    }
}

void prisec_forget(const prisec_device *device, prisec_key *key) {
    if (key->call.role == PRISEC_READER && (key->trace.in_use || key->covers)) {
        prisec_key *next_key = successor(device, key, false);
        if (next_key) {
            next_key->covers = true;
        } else if (key->covers) {
            raise_mark(device->state, &key->trace);
        }
        if (key->trace.in_use) {
            leave_trace(device->state, key, next_key != NULL);
        }
    }
    /* Even under another key, the cache may hold the end of this one's schedule. */
    if (device->cache) {
        prisec_wipe(device->cache, sizeof *device->cache);
    }
    prisec_wipe(key, sizeof *key);
}
