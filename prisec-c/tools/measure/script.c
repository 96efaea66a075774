/* Plays the gateway and a writer for the measured firmware: script SUITE PAYLOAD_BYTES...
 * The firmware's requests are known beforehand, so its whole input can be written at once. */
#include "../../test/peer.h"
#include "client.h"

#include <stdlib.h>

/* Past this many messages, a counter takes its usual two bytes. */
#define WARM_UP 128

static const uint8_t up_key[32] = {1, 2, 3}, down_key[32] = {4, 5, 6}, payload[1024];
static prisec_credentials credentials = {NULL, 300, up_key, down_key};
static grant reading = {0, 3600, {1000, 0}, NULL, PRISEC_EVENTS, TOPIC, 0};
static grant writing = {0, 3600, {1001, 0}, NULL, PRISEC_EVENTS, OWN_TOPIC, 0};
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

int main(int argc, char **argv) {
    CHECK(argc > 2 && suite_named(argv[1]));
    credentials.suite = reading.suite = writing.suite = suite_named(argv[1]);
    event(RECONNECTED, 0);
    bytes[0] = PRISEC_OK;
    reply(1);
    message(0);
    reply(grant_body(bytes, &reading));
    event(READING, 0);
    reply(grant_body(bytes, &writing));
    bytes[0] = PRISEC_HINT;
    event(LINK_FRAME, (size_t)(prisec_put_var(bytes + 1, writing.id.low) - bytes));
    reply(grant_body(bytes, &writing));
    for (int i = 0; i < WARM_UP; i++) {
        event(READING, 0);
    }

    /* The first of each pair finds another key in the cache. */
    for (int i = 2; i < argc; i++) {
        size_t length = strtoul(argv[i], NULL, 10);
        message(length);
        message(length);
        event(READING, length);
        event(READING, length);
    }
    return 0;
}
