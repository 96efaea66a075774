/* A seeded random history: fuzz STEPS. Frames are damaged before sealing, to reach the parsers behind the tag, and
 * after. Each lies in an allocation of its exact size, so the sanitiser sees any step outside it. */
#define KEYS 4
#define FRAME_BYTES 512
#include "device.h"

#include <stdlib.h>

enum { IDS = 24, COUNTERS = 64, STEPS_IN_A_RUN = 400 };

static bool delivered[IDS][COUNTERS];
static unsigned long outcomes[256], checks, opened_by_form[3], opened_long;
static uint32_t started;

/* A grant that was damaged before it was sealed may have said anything about its key. */
static bool gateway_lied;

/* The message that waits, as a firmware would keep it. */
static struct {
    uint8_t bytes[FRAME_BYTES];
    size_t length, payload_length;
    grant terms;
    uint32_t counter;
    bool retained, forged;
} kept;

static uint32_t below(size_t bound) {
    return (uint32_t)(next_random() % bound);
}

/* Half the time it changes nothing. The new length is at most `room`. */
static size_t damage(size_t length, size_t room) {
    static const uint8_t edges[] = {0x00,
                                    0x01,
                                    0x7F,
                                    0x80,
                                    0xFF,
                                    PRISEC_RETAINED,
                                    PRISEC_HINT,
                                    PRISEC_PROVEN_MESSAGE,
                                    PRISEC_PROVEN_WILL,
                                    PRISEC_SIGNED,
                                    PRISEC_MAX_SLOTS + 1};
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

/* The id decides between plain, no proof, an own slot, CHECK by tag, a slot beside a signature, and CHECK by signature.
 */
static void choose_key(uint32_t id) {
    static const uint8_t proofs[][3] = {{PRISEC_PLAIN, 0, 0},  {PRISEC_PROVEN, 0, 0}, {PRISEC_PROVEN, 3, 2},
                                        {PRISEC_PROVEN, 2, 0}, {PRISEC_SIGNED, 2, 1}, {PRISEC_SIGNED, 0, 0},
                                        {PRISEC_PLAIN, 0, 0}};
    const uint8_t *proof = proofs[id % 7];
    static const char *const scopes[] = {"a/+", "#", "a/b"};
    terms = (grant){.retired = below(16) == 0, .lease = 60, .id = {id, 0}, .scope = scopes[id % 3]};
    terms.suite = id % 2 ? credentials.suite : more_suites[0];
    terms.kind = id % 5 == 0 ? PRISEC_COMMANDS : id % 5 == 1 ? PRISEC_EVENTS : PRISEC_STATE_KIND;
    terms.form = proof[0];
    terms.slots = proof[1];
    terms.slot = proof[2];
    terms.age = 100 + now - started;
}

/* The gateway of this history vouches only for a kept message that is as its writer sealed it. */
static void answer_a_request(bool honestly) {
    uint8_t type = next_request();
    if (!type) {
        return;
    }
    size_t length = 1;
    if (type == PRISEC_CHECK) {
        checks++;
        bytes[0] = kept.forged ? PRISEC_BAD_PROOF : PRISEC_OK;
    } else {
        choose_key(type == PRISEC_WRITE ? 1 + below(IDS - 1) : bytes[1]);
        length = agreement();
    }
    if (!honestly) {
        gateway_lied = true;
        length = damage(length, sizeof bytes - 34);
    }
    receive(seal_reply(bytes, length, &credentials, asked.run, asked.sequence));
}

static const uint8_t payload[300] = "open";

/* A forger has the message key, and no slot but its own. */
static void keep_a_new_message(uint32_t step) {
    choose_key(1 + step * (IDS - 4) / STEPS_IN_A_RUN + below(3));
    terms.seconds = terms.age - (below(4) ? 0 : below(100));
    terms.will = terms.form != PRISEC_PLAIN && below(8) == 0;
    kept.retained = terms.will || below(4) == 0;
    kept.payload_length = below(8) ? 4 : 200 + below(100);
    kept.counter = below(COUNTERS);
    kept.terms = terms;
    const prisec_message sent = {"a/b", payload, kept.payload_length, kept.retained};
    kept.length = seal_message(bytes, &terms, kept.counter, &sent);
    size_t proof = terms.slots * 8U + (terms.form == PRISEC_SIGNED ? PRISEC_SIGNATURE_BYTES : 0);
    kept.forged = proof && below(8) == 0;
    if (kept.forged) {
        memset(bytes + kept.length - proof, 'F', proof);
    }
    kept.length = damage(kept.length, sizeof bytes);
    memcpy(kept.bytes, bytes, kept.length);
}

/* Returns whether it must wait. */
static bool open_the_kept_message(void) {
    prisec_message got;
    const char *writer;
    memcpy(bytes, kept.bytes, kept.length);
    uint8_t *copy = exact_copy(kept.length);
    prisec_status status = prisec_open(&device, &got, &writer, "a/b", copy, kept.length, now);
    outcomes[status]++;
    CHECK(status != PRISEC_WAIT || memcmp(copy, kept.bytes, kept.length) == 0);
    if (status == PRISEC_OK) {
        CHECK(got.length == kept.payload_length && memcmp(got.payload, payload, got.length) == 0);
        CHECK(strlen(writer) < PRISEC_NAME_BYTES && got.retained == kept.retained);
        CHECK(prisec_last_opened(&device).writer_proven == (kept.terms.form != PRISEC_PLAIN));
        CHECK(gateway_lied || !kept.forged);
        CHECK(kept.retained || !delivered[kept.terms.id.low][kept.counter]);
        delivered[kept.terms.id.low][kept.counter] |= !kept.retained;
        opened_by_form[kept.terms.form]++;
        opened_long += kept.terms.slots && got.length > 255;
    }
    free(copy);
    return status == PRISEC_WAIT;
}

static void write_into_a_small_frame(void) {
    prisec_frame small = {NULL, below(64), 0};
    small.bytes = exact_copy(small.capacity);
    const prisec_message message = {below(2) ? "a/b" : "a/long/topic", bytes, below(20), below(8) == 0};
    outcomes[below(4) ? prisec_seal(&device, &small, &message, now) : prisec_poll(&device, &small, 0, now)]++;
    CHECK(small.length <= small.capacity);
    free(small.bytes);
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    unsigned long steps = strtoul(argv[1], NULL, 10);
    bool waiting = false;
    for (unsigned long step = 0; step < steps; step++) {
        if (step % STEPS_IN_A_RUN == 0) {
            restart(PRISEC_EVENTS);
            memset(delivered, 0, sizeof delivered);
            started = now;
            gateway_lied = waiting = false;
        }
        now += below(3);
        if (!waiting) {
            keep_a_new_message((uint32_t)(step % STEPS_IN_A_RUN));
        }
        waiting = open_the_kept_message();
        answer_a_request(step / STEPS_IN_A_RUN % 2);
        if (below(4) == 0) {
            write_into_a_small_frame();
        } else if (below(8) == 0) {
            bytes[0] = PRISEC_HINT;
            receive((size_t)(prisec_put_var(bytes + 1, below(IDS)) - bytes));
        }
    }
    /* A run that never came to these has tested little. */
    static const prisec_status wanted[] = {PRISEC_MALFORMED,  PRISEC_BAD_TAG,       PRISEC_DUPLICATE, PRISEC_TOO_OLD,
                                           PRISEC_UNEXPECTED, PRISEC_NOT_SEALED,    PRISEC_NO_SUITE,  PRISEC_TOO_LARGE,
                                           PRISEC_BAD_PROOF,  PRISEC_NOT_RETAINABLE};
    for (size_t i = 0; i < sizeof wanted / sizeof *wanted; i++) {
        check(outcomes[wanted[i]] > 0, __LINE__, prisec_status_name(wanted[i]));
    }
    CHECK(checks && opened_long && opened_by_form[PRISEC_PLAIN] && opened_by_form[PRISEC_PROVEN] &&
          opened_by_form[PRISEC_SIGNED]);
    printf("host, fuzz: %lu steps\n", steps);
    return 0;
}
