/* A seeded random history: fuzz STEPS. Frames are damaged before sealing, to reach the parsers behind the tag, and
 * after. Each lies in an allocation of its exact size, so the sanitiser sees any step outside it. */
#include "device.h"

#include <stdlib.h>

enum { IDS = 24, COUNTERS = 64, STEPS_IN_A_RUN = 400 };

static bool delivered[IDS][COUNTERS];
static unsigned long outcomes[256];

static uint32_t below(size_t bound) {
    return (uint32_t)(next_random() % bound);
}

/* Half the time it changes nothing. The new length is at most `room`. */
static size_t damage(size_t length, size_t room) {
    static const uint8_t edges[] = {0x00, 0x01, 0x7F, 0x80, 0xFF, PRISEC_RETAINED, PRISEC_HINT};
    while (below(2) && length) {
        size_t at = below(length), more = 1 + below(11);
        switch (below(4)) {
        case 0:
            bytes[at] = edges[below(sizeof edges)];
            break;
        case 1:
            bytes[at] = (uint8_t)next_random();
            break;
        case 2:
            length = at;
            break;
        default:
            if (length + more <= room) {
                memmove(bytes + at + more, bytes + at, length - at);
                memset(bytes + at, edges[below(sizeof edges)], more);
                length += more;
            }
        }
    }
    return length;
}

static uint8_t *exact_copy(size_t length) {
    uint8_t *copy = malloc(length ? length : 1);
    CHECK(copy != NULL);
    return memcpy(copy, bytes, length);
}

static void receive(size_t length) {
    uint8_t *copy = exact_copy(length = damage(length, sizeof bytes));
    outcomes[prisec_receive(&device, copy, length, now)]++;
    free(copy);
}

static void choose_key(uint32_t id) {
    static const char *const scopes[] = {"a/+", "#", "a/b"};
    terms = (grant){below(16) == 0, 60, {id, 0}, id % 2 ? credentials.suite : more_suites[0], PRISEC_EVENTS,
                    scopes[id % 3], 0};
}

static void answer_a_request(void) {
    uint8_t type = next_request();
    if (type) {
        choose_key(type == PRISEC_WRITE ? 1 + below(IDS - 1) : bytes[1]);
        size_t length = damage(grant_body(bytes, &terms), sizeof bytes - 34);
        receive(seal_reply(bytes, length, &credentials, asked.run, asked.sequence));
    }
}

static void deliver_a_message(uint32_t step) {
    const prisec_message sent = {"a/b", (const uint8_t *)"open", 4, false};
    prisec_message got;
    const char *writer;
    uint32_t counter = below(COUNTERS);
    choose_key(1 + step * (IDS - 4) / STEPS_IN_A_RUN + below(3));
    size_t length = damage(seal_message(bytes, &terms, counter, &sent), sizeof bytes);
    uint8_t *copy = exact_copy(length);
    prisec_status status = prisec_open(&device, &got, &writer, sent.topic, copy, length, now);
    outcomes[status]++;
    if (status == PRISEC_OK) {
        CHECK(got.length == 4 && memcmp(got.payload, "open", 4) == 0 && strlen(writer) < PRISEC_NAME_BYTES);
        CHECK(!delivered[terms.id.low][counter]);
        delivered[terms.id.low][counter] = true;
    }
    free(copy);
}

static void write_into_a_small_frame(void) {
    prisec_frame small = {NULL, below(40), 0};
    small.bytes = exact_copy(small.capacity);
    const prisec_message message = {below(2) ? "a/b" : "a/long/topic", bytes, below(20), below(8) == 0};
    outcomes[below(4) ? prisec_seal(&device, &small, &message, now) : prisec_poll(&device, &small, 0, now)]++;
    CHECK(small.length <= small.capacity);
    free(small.bytes);
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    unsigned long steps = strtoul(argv[1], NULL, 10);
    for (unsigned long step = 0; step < steps; step++) {
        if (step % STEPS_IN_A_RUN == 0) {
            restart(PRISEC_EVENTS);
            memset(delivered, 0, sizeof delivered);
        }
        now += below(3);
        deliver_a_message((uint32_t)(step % STEPS_IN_A_RUN));
        answer_a_request();
        if (below(4) == 0) {
            write_into_a_small_frame();
        } else if (below(8) == 0) {
            bytes[0] = PRISEC_HINT;
            receive((size_t)(prisec_put_var(bytes + 1, below(IDS)) - bytes));
        }
    }
    /* A run that never came to these has tested little. */
    static const prisec_status wanted[] = {PRISEC_MALFORMED,  PRISEC_BAD_TAG,    PRISEC_DUPLICATE, PRISEC_TOO_OLD,
                                           PRISEC_UNEXPECTED, PRISEC_NOT_SEALED, PRISEC_NO_SUITE,  PRISEC_TOO_LARGE};
    for (size_t i = 0; i < sizeof wanted / sizeof *wanted; i++) {
        check(outcomes[wanted[i]] > 0, __LINE__, prisec_status_name(wanted[i]));
    }
    printf("host, fuzz: %lu steps\n", steps);
    return 0;
}
