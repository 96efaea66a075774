/* A message's frame: its header, its proof, and whether a reader may take it. */
#ifndef PRISEC_ENVELOPE_H
#define PRISEC_ENVELOPE_H

#include "keys.h"

typedef PRISEC_ENUM{PRISEC_AS_LIVE, PRISEC_AS_RETAINED, PRISEC_AS_WILL} prisec_delivery;

typedef struct {
    const prisec_device *device;
    prisec_key *key;
    const char *topic;
    size_t topic_length;
    uint32_t counter;
    uint32_t seconds; /* not set for a plain message */
    prisec_delivery delivery;
    /* Whatever is being sealed or opened for it. Its suite stays. */
    prisec_job job;
} prisec_envelope;

/* Gives the job the message's key, nonce and associated data. Returns the length of the header. */
uint8_t prisec_describe(prisec_envelope *envelope);

/* These three take a described job whose data is the ciphertext, with the tag after it. They leave the job's data and
 * length as they were, but it must be described again. */

/* Writes every slot's tag after the message's own. */
prisec_status prisec_prove(prisec_envelope *envelope);

prisec_status prisec_verify_slot(prisec_envelope *envelope);

/* PRISEC_WAIT until the gateway has answered for exactly these bytes. */
prisec_status prisec_check(prisec_envelope *envelope);

/* Makes the job's associated data the subject of the message's proof. False if that needs SHA-256 and there is none. */
bool prisec_make_subject(prisec_job *job);

/* Whether the message is too old to judge without its channel's lease, which a renewal brings. */
bool prisec_needs_channel_lease(const prisec_envelope *envelope);

/* Applies the rules of time and of replay. Only a message that is known to be genuine may be recorded. */
prisec_status prisec_admit(const prisec_envelope *envelope, bool record);

#endif
