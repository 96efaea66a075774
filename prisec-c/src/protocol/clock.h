/* The time line on which a device places the making of keys and the sealing of messages.
 *
 * The session's clock counts seconds from 2^31, so that moments before the device started fit too. 0 means never. */
#ifndef PRISEC_CLOCK_H
#define PRISEC_CLOCK_H

#include "keys.h"

void prisec_advance_clock(prisec_session *session, uint16_t seconds);

/* Moves a moment or a counter forward, but never back. */
void prisec_raise(uint32_t *value, uint32_t to);

/* Sets when a proven key was born, from the next field of an answer that has just arrived. If that was slow and nothing
 * better is known, holds the key for another. */
void prisec_take_age(prisec_session *session, prisec_key *key, prisec_reader *in);

/* Only the first call in a run counts. */
void prisec_note_subscription(prisec_session *session);

uint16_t prisec_tolerance(const prisec_key *key);

#endif
