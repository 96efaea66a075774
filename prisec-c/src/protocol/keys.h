/* The keys that a writer or a reader holds, their leases, and the requests that they await.
 *
 * Each key begins with a call, which is its business with the gateway. The session has one more call, which fetches
 * keys to read with. Leases and calls keep seconds gone or left, which prisec_enter brings up to date. */
#ifndef PRISEC_KEYS_H
#define PRISEC_KEYS_H

#include "link.h"

/* A call's role. While a key is ASKING, its `names` is the topic and
 * its counter the payload's size. Later `names` is the scope, a NUL, the writer's id and a NUL.
 * A place that is CHECKING or CHECKED holds no key: from `trace` on, it holds the fields of a CHECK. */
enum { PRISEC_FREE, PRISEC_ASKING, PRISEC_FETCHING, PRISEC_CHECKING, PRISEC_CHECKED, PRISEC_WRITER, PRISEC_READER };

#define PRISEC_CHECK_ROOM (sizeof(prisec_key) - offsetof(prisec_key, trace))

static inline uint8_t *prisec_check_fields(prisec_key *place) {
    return (uint8_t *)place + offsetof(prisec_key, trace);
}

static inline bool prisec_is_check(const prisec_call *call) {
    return call->role == PRISEC_CHECKING || call->role == PRISEC_CHECKED;
}

/* A call's flags. Those in the upper half take over when its reply comes. */
enum {
    PRISEC_DUE = 1,  /* a request is to be sent, and sent again until it is answered */
    PRISEC_HELD = 2, /* the key is in doubt, and waits for that answer unless the gateway is silent */
    PRISEC_AFTER_REPLY = 4
};

/* Where a call's age stops. */
#define PRISEC_AGES_AGO UINT8_MAX

typedef PRISEC_STATE(1) prisec_smallest_state;

/* Whether the device has started, and has room for a key. */
bool prisec_has_session(const prisec_device *device);

/* The same, having let the time pass. */
bool prisec_enter(const prisec_device *device, uint32_t now);

static inline uint16_t prisec_clamp(uint32_t seconds) {
    return (uint16_t)((uint16_t)(seconds >> 16) ? UINT16_MAX : seconds);
}

/* UINT16_MAX stands for a time that is unknown. */
void prisec_let_pass(const prisec_device *device, uint16_t seconds);

static inline prisec_key *prisec_first_key(const prisec_device *device) {
    prisec_key *key = (prisec_key *)((prisec_session *)device->state + 1);
    PRISEC_ASSUME(key);
    return key;
}

static inline prisec_call *prisec_first_call(const prisec_device *device) {
    prisec_call *call = &((prisec_session *)device->state)->fetch;
    PRISEC_ASSUME(call);
    return call;
}

/* The key after this call, or NULL. The session's own call comes before the first key. */
prisec_key *prisec_key_after(const prisec_device *device, prisec_call *call);

/* Both are only for a device that has a session. */
#define PRISEC_FOR_EACH_KEY(key, device)                                                                               \
    for (prisec_key *key = prisec_first_key(device); key; key = prisec_key_after(device, &key->call))
#define PRISEC_FOR_EACH_CALL(call, device)                                                                             \
    for (prisec_call *call = prisec_first_call(device); call; call = (prisec_call *)prisec_key_after(device, call))

/* NULL if the firmware lacks it. */
const prisec_suite *prisec_suite_of(const prisec_device *device, uint8_t id);

/* Whether the key may be used now. Asking counts as use, so it starts a renewal that is due. */
bool prisec_is_ready(prisec_key *key);

/* The call's refusal while that stands; otherwise PRISEC_WAIT, and it is asked again. */
prisec_status prisec_outcome(prisec_call *call);

/* Forgets the key that is least missed, and returns its place. NULL if the only place is that of `kept`. */
prisec_key *prisec_make_room(const prisec_device *device, const prisec_key *kept);

/* Makes an entry the first of its array, and keeps the others in their order. */
void prisec_move_to_front(void *list, void *entry, uint8_t size);

void prisec_forget(const prisec_device *device, prisec_key *key);

/* Gives a key that was just granted for reading whatever is remembered of its counters. */
void prisec_recall(const prisec_device *device, prisec_key *key);

#endif
