/* Plays the gateway and a writer for the measured firmware: script SUITE SLOTS PAYLOAD_BYTES...
 * With 0 slots the keys are plain. Otherwise the firmware has slot 1, and first meets a signed key with no slot for it.
 * The firmware's requests are known beforehand, so its whole input can be written at once. */
#include "../../test/peer.h"
#include "client.h"

#include <stdlib.h>

/* Past this many messages, a counter takes its usual two bytes. */
#define WARM_UP 128

static const uint8_t up_key[32] = {1, 2, 3}, down_key[32] = {4, 5, 6}, payload[1024];
static prisec_credentials credentials = {NULL, 300, up_key, down_key};
static grant reading = {.lease = 3600, .id = {1000, 0}, .kind = PRISEC_STATE_KIND, .scope = TOPIC, .age = 1000};
static grant writing = {.lease = 3600, .id = {1001, 0}, .kind = PRISEC_EVENTS, .scope = OWN_TOPIC, .age = 1000};
static uint8_t bytes[2048];

static void event(int type, size_t length) {
    printf("%c%c%c", type, (int)(length & 0xFF), (int)(length >> 8));
    fwrite(bytes, 1, length, stdout);
}

static void reply(size_t length) {
    static uint32_t sequence;
    event(LINK_FRAME, seal_reply(bytes, length, &credentials, 1, ++sequence));
}

static void message(size_t length) {
    static uint32_t counter = WARM_UP;
    event(MESSAGE, seal_message(bytes, &reading, counter++, &(prisec_message){TOPIC, payload, length, false}));
}

/* So that the deepest stack includes a CHECK and a topic's mark. */
static void retained_value_to_check(void) {
    grant old = reading;
    old.id.low--;
    old.retired = 1;
    old.form = PRISEC_SIGNED;
    old.slots = old.slot = 0;
    for (int step = 0; step < 3; step++) {
        event(MESSAGE, seal_message(bytes, &old, 0, &(prisec_message){TOPIC, payload, 16, true}));
        bytes[0] = PRISEC_OK;
        if (step < 2) {
            reply(step ? 1 : grant_body(bytes, &old, PRISEC_READ));
        }
    }
}

int main(int argc, char **argv) {
    CHECK(argc > 3 && suite_named(argv[1]));
    credentials.suite = reading.suite = writing.suite = suite_named(argv[1]);
    reading.slots = writing.slots = (uint8_t)atoi(argv[2]);
    reading.form = writing.form = reading.slot = reading.slots != 0;
    reading.seconds = 2000;
    event(RECONNECTED, 0);
    bytes[0] = PRISEC_OK;
    reply(1);
    if (reading.slots) {
        retained_value_to_check();
    }
    message(0);
    reply(grant_body(bytes, &reading, PRISEC_READ));
    event(READING, 0);
    reply(grant_body(bytes, &writing, PRISEC_WRITE));
    bytes[0] = PRISEC_HINT;
    event(LINK_FRAME, (size_t)(prisec_put_var(bytes + 1, writing.id.low) - bytes));
    reply(renewal_body(bytes, &writing));
    for (int i = 0; i < WARM_UP; i++) {
        event(READING, 0);
    }

    /* The first of each pair finds another key in the cache. */
    for (int i = 3; i < argc; i++) {
        size_t length = strtoul(argv[i], NULL, 10);
        message(length);
        message(length);
        event(READING, length);
        event(READING, length);
    }
    return 0;
}
