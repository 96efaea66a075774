/* The keys that a writer or a reader holds, their leases, and the requests that they await.
 *
 * Each key begins with a call, which is its business with the gateway. The session has one more call, which fetches
 * keys to read with. Times are kept as seconds gone or left, which prisec_enter brings up to date. */
#ifndef PRISEC_KEYS_H
#define PRISEC_KEYS_H

#include "link.h"

/* A call's role. While a key is ASKING, its `names` is the topic and
 * its counter the payload's size. Later `names` is the scope, a NUL, the writer's id and a NUL. */
enum { PRISEC_FREE, PRISEC_ASKING, PRISEC_FETCHING, PRISEC_WRITER, PRISEC_READER };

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
static inline bool prisec_has_session(const prisec_device *device) {
    return device->state_bytes >= sizeof(prisec_smallest_state) && ((const prisec_link *)device->state)->run;
}

/* The same, having let the time pass. */
bool prisec_enter(const prisec_device *device, uint32_t now);

static inline uint16_t prisec_clamp(uint32_t seconds) {
    return (uint16_t)(seconds >> 16 ? UINT16_MAX : seconds);
}

void prisec_let_pass(const prisec_device *device, uint16_t seconds);

static inline prisec_key *prisec_first_key(const prisec_device *device) {
    return (prisec_key *)((prisec_session *)device->state + 1);
}

/* The key after this call, or NULL. The session's own call comes before the first key. */
prisec_key *prisec_key_after(const prisec_device *device, prisec_call *call);

/* Both are only for a device that has a session. */
#define PRISEC_FOR_EACH_KEY(key, device)                                                                               \
    for (prisec_key *key = prisec_first_key(device); key; key = prisec_key_after(device, &key->call))
#define PRISEC_FOR_EACH_CALL(call, device)                                                                             \
    for (prisec_call *call = &((prisec_session *)(device)->state)->fetch; call;                                        \
         call = (prisec_call *)prisec_key_after(device, call))

/* NULL if the firmware lacks it. */
const prisec_suite *prisec_suite_of(const prisec_device *device, uint8_t id);

/* Whether the key may be used now. Asking counts as use, so it starts a renewal that is due. */
bool prisec_is_ready(prisec_key *key);

/* The call's refusal while that stands; otherwise PRISEC_WAIT, and it is asked again. */
prisec_status prisec_outcome(prisec_call *call);

/* Forgets the key that is least missed, and returns its place. */
prisec_key *prisec_make_room(const prisec_device *device);

void prisec_forget(const prisec_device *device, prisec_key *key);

/* Gives a key that was just granted for reading whatever is remembered of its counters. */
void prisec_recall(const prisec_device *device, prisec_key *key);

#endif
