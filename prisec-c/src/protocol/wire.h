/* The protocol's bytes: fields, nonces and topics. */
#ifndef PRISEC_WIRE_H
#define PRISEC_WIRE_H

#include "../crypto/aead.h"

enum { PRISEC_MESSAGE = 0xB0, PRISEC_RETAINED, PRISEC_REQUEST, PRISEC_REPLY, PRISEC_HINT };
enum { PRISEC_PROVEN_MESSAGE = 0xB6, PRISEC_PROVEN_RETAINED, PRISEC_PROVEN_WILL };
enum { PRISEC_WRITE = 1, PRISEC_READ, PRISEC_RENEW, PRISEC_LISTEN, PRISEC_REPORT, PRISEC_CHECK };
enum { PRISEC_PLAIN, PRISEC_PROVEN, PRISEC_SIGNED };
enum { PRISEC_COMMANDS, PRISEC_EVENTS, PRISEC_STATE_KIND };

#define PRISEC_MAX_TOPIC 1024U
#define PRISEC_SHORTEST_TAG 8U
#define PRISEC_MAX_SLOTS 16U
#define PRISEC_PUBLIC_KEY_BYTES 32U
#define PRISEC_SIGNATURE_BYTES 64U

/* Proven keys, but no Ed25519. */
#define PRISEC_ABILITIES 1U

/* Once a read has failed, `at` is NULL and later reads give zeros. So one check at the end is enough. */
typedef struct {
    uint8_t *at;
    size_t left;
    /* The last `var`, big-endian. The first byte catches what is over 64 bits. */
    uint8_t number[9];
} prisec_reader;

static inline void prisec_begin_reading(prisec_reader *in, uint8_t *bytes, size_t length) {
    in->at = bytes;
    in->left = length;
}

/* Returns the bytes that it passed, or NULL if there are fewer. */
uint8_t *prisec_take(prisec_reader *in, size_t count);
uint8_t prisec_get_byte(prisec_reader *in);
/* Reads a `var` of 64 bits into in->number. Returns its bytes as they stand, or NULL. */
const uint8_t *prisec_get_id(prisec_reader *in);
uint32_t prisec_get_var(prisec_reader *in);
/* Copies a `str` and a NUL to `out`, which may be where the field starts or before. Returns their end, or NULL. */
char *prisec_get_text(prisec_reader *in, char *out);

/* These return the end of what they wrote: at most 5 bytes, and at most 10. */
uint8_t *prisec_put_var(uint8_t *out, uint32_t value);
uint8_t *prisec_copy_id(uint8_t *out, const uint8_t *id);

bool prisec_same_id(const uint8_t *a, const uint8_t *b);

/* Copies the first `copied` bytes of the job's head into the frame, and job->length bytes of payload after them. Seals
 * all but the first `header` bytes. The frame ends with the tag and then `slots` more, which are left to the caller. */
prisec_status prisec_seal_into(prisec_job *job, prisec_frame *frame, const uint8_t *payload, uint8_t copied,
                               uint8_t header, uint8_t slots);

/* Readies a job to open all that is left, in place. */
prisec_status prisec_take_rest(prisec_job *job, const prisec_reader *in);

/* Why a frame with this first byte is not the one expected. */
prisec_status prisec_foreign(uint8_t first);

static inline uint32_t prisec_get_be32(const uint8_t *bytes) {
    const uint8_t reversed[] = {bytes[3], bytes[2], bytes[1], bytes[0]};
    return prisec_load32(reversed);
}

/* The topic's length. It is 0 if the filter does not match, or this is no topic: empty, too long or a filter. */
size_t prisec_match(const char *filter, const char *topic);

#endif
