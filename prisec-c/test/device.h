/* A device with two keys, or KEYS, and short words for what happens to it. Each test file gets its own. */
#ifndef PRISEC_TEST_DEVICE_H
#define PRISEC_TEST_DEVICE_H

#include "peer.h"

#ifndef KEYS
#define KEYS 2
#endif

#ifndef FRAME_BYTES
#define FRAME_BYTES (PRISEC_NAME_BYTES + 72)
#endif

static const uint8_t up_key[16] = {1}, down_key[16] = {2};
static const prisec_credentials credentials = {&prisec_speck128_128_ccm_8, 7, up_key, down_key};
static const prisec_suite *const more_suites[] = {&prisec_aes_128_ccm_8, NULL};
/* How a request declares those two, whose ids are 17 and 20, and then the C library. */
#define DECLARATION "\200\200\44\1"
static PRISEC_STATE(KEYS) state;
static prisec_cache cache;
static const prisec_device device = {&credentials, load_slot, store_slot, &state, sizeof state, &cache, more_suites};

static uint8_t bytes[FRAME_BYTES];
static prisec_frame frame = {bytes, sizeof bytes, 0};
static uint32_t now;
static prisec_link asked;
static uint8_t asked_type;
static size_t asked_length;

/* What the gateway grants next. */
static grant terms;

static inline void restart(uint8_t kind) {
    CHECK(prisec_start(&device) == PRISEC_OK);
    terms = (grant){.lease = 60, .id = {300, 0}, .suite = &prisec_aes_128_ccm_8, .kind = kind, .scope = "a/+"};
    now = UINT32_MAX - 20; /* so that most tests cross the clock's wrap */
}

/* Returns the type of the next request, or 0 if there is none. Its body is left in `bytes`. */
static inline uint8_t next_request(void) {
    prisec_status status = prisec_poll(&device, &frame, 80, now);
    if (status == PRISEC_IDLE) {
        return 0;
    }
    CHECK(status == PRISEC_OK);
    asked_length = open_request(bytes, frame.length, &credentials, &asked);
    return asked_type = bytes[0];
}

/* Writes the body that says OK to the last request, and returns its length. */
static inline size_t agreement(void) {
    bytes[0] = PRISEC_OK;
    return asked_type == PRISEC_CHECK   ? 1
           : asked_type == PRISEC_RENEW ? renewal_body(bytes, &terms)
                                        : grant_body(bytes, &terms, asked_type);
}

/* Answers the last request with the body in `bytes`. */
static inline prisec_status answer(size_t length) {
    return prisec_receive(&device, bytes, seal_reply(bytes, length, &credentials, asked.run, asked.sequence), now);
}

static inline bool granted(uint8_t type) {
    return next_request() == type && answer(agreement()) == PRISEC_OK;
}

static inline bool refused(uint8_t type, uint8_t status) {
    bool sent = next_request() == type;
    bytes[0] = status;
    return sent && answer(1) == PRISEC_OK;
}

/* With id 0, the empty hint. */
static inline prisec_status hint(uint32_t id) {
    bytes[0] = PRISEC_HINT;
    return prisec_receive(&device, bytes, id ? (size_t)(prisec_put_var(bytes + 1, id) - bytes) : 1, now);
}

#endif
