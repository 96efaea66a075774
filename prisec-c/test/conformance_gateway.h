/* The gateway that the conformance kit scripts. The library sends neither FRESH nor BATCH, so it unwraps nothing. */
#ifndef PRISEC_TEST_CONFORMANCE_GATEWAY_H
#define PRISEC_TEST_CONFORMANCE_GATEWAY_H

#include "conformance_step.h"

typedef struct {
    blob frame;
    uint32_t due_at;
    bool to_listen, sent;
} reply;

extern const prisec_credentials kit_credentials;

void reset_gateway(void);

/* For a client that has just started. */
void expect_new_run(void);

void take_request(prisec_frame *request, uint32_t now);

/* NULL if none is due. */
const reply *next_reply(uint32_t now);

/* The steps `answer`, `replay`, `mark` and `count`. */
void add_rule(void);
void repeat_replies(void);
void mark_requests(void);
void count_requests(void);

#endif
