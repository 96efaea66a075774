/* Short words for a device on a proven channel. */
#ifndef PRISEC_TEST_PROVEN_H
#define PRISEC_TEST_PROVEN_H

#ifndef FRAME_BYTES
#ifdef __AVR__
#define FRAME_BYTES 128
#else
#define FRAME_BYTES 2048
#endif
#endif
#include "device.h"

static prisec_message sent, got;

/* The key is 1,000 seconds old, and has a tag for the gateway and one for this device. */
static inline void restart_proven(uint8_t kind) {
    restart(kind);
    sent = (prisec_message){"a/b", (const uint8_t *)"open", 4, false};
    terms.form = PRISEC_PROVEN;
    terms.slots = 2;
    terms.slot = 1;
    terms.age = terms.seconds = 1000;
}

/* For the device, the gateway and the writer alike. */
static inline void pass(uint32_t seconds) {
    now += seconds;
    terms.age += seconds;
    terms.seconds += seconds;
}

static inline size_t sealed(uint32_t counter) {
    return seal_message(bytes, &terms, counter, &sent);
}

static inline prisec_status open_bytes(size_t length) {
    prisec_status status = prisec_open(&device, &got, NULL, sent.topic, bytes, length, now);
    if (status == PRISEC_OK) {
        CHECK(got.length == sent.length && memcmp(got.payload, sent.payload, sent.length) == 0);
    } else {
        CHECK(!got.payload && !prisec_last_opened(&device).writer_proven && memcmp(bytes + 6, "open", 4) != 0);
    }
    return status;
}

static inline prisec_status read(uint32_t counter) {
    return open_bytes(sealed(counter));
}

static inline prisec_status fetch_and_read(uint32_t counter) {
    CHECK(read(counter) == PRISEC_WAIT && granted(PRISEC_READ));
    return read(counter);
}

static inline prisec_status write(void) {
    return prisec_seal(&device, &frame, &sent, now);
}

#endif
