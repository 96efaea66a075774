/* The other side of a device: its gateway, and a writer whose messages it reads. */
#ifndef PRISEC_TEST_PEER_H
#define PRISEC_TEST_PEER_H

#include "support.h"

typedef struct {
    uint8_t retired;
    uint32_t lease;
    struct {
        uint32_t low, high;
    } id;
    const prisec_suite *suite;
    uint8_t kind;
    const char *scope;
    uint8_t reissues; /* how often the id was issued before */
    uint8_t form, slots, slot;
    uint32_t age, seconds; /* of the key in an answer, and of the key in a message */
    uint32_t made_later;   /* than MADE */
    bool will;
} grant;

#define MADE 1800000000UL

/* Writes the body of a reply to WRITE or READ, and returns its length. The key follows from the id
 * and its reissues. */
size_t grant_body(uint8_t *out, const grant *terms, uint8_t request);

size_t renewal_body(uint8_t *out, const grant *terms);

/* Turns the body at the start of `bytes` into the reply to a request, and returns its length. */
size_t seal_reply(uint8_t *bytes, size_t length, const prisec_credentials *to, uint32_t run, uint32_t sequence);

/* Opens a request in place, and moves its body to the start. Returns the body's length. */
size_t open_request(uint8_t *bytes, size_t length, const prisec_credentials *from, prisec_link *header);

/* Writes a message, and returns its length. A signature is only filler. */
size_t seal_message(uint8_t *out, const grant *terms, uint32_t counter, const prisec_message *message);

#endif
