/* Runs the conformance kit's cases from standard input, as ../../conformance/README.md says. It is the firmware too. */
#include "conformance_gateway.h"

#include <stdlib.h>

#define KEYS 8
#define WAITING 32
#define LISTEN_RETRY_SECONDS 4U

/* So that the cases cross the clock's wrap. */
#define CLOCK_OFFSET (UINT32_MAX - 20)

static const char *const abilities[] = {"aes-ccm", "chacha20", "no-ed25519", "holds", "wake", NULL};

static const char expected_skips[] = " plain-command-waits-too-long will-by-counter renewals-share-a-batch"
                                     " fresh-answer-is-sealed fresh-is-refused abilities-with-ed25519 signature"
                                     " edge-of-the-window key-check-differs write-signed writer-key-check-differs"
                                     " retained-again-after-will";

static PRISEC_STATE(KEYS) state;
static const prisec_device device = {&kit_credentials, load_slot, store_slot, &state, sizeof state, NULL, all_suites};

typedef struct {
    char topic[64], as[16];
    blob content;
} message;

typedef struct {
    message items[WAITING];
    size_t length;
} queue;

static struct {
    queue arrived, to_publish;
    char filter[64];
    bool awaits_listen, subscribed;
    uint32_t listen_at;
    prisec_status refusal;
} firmware;

static struct {
    char text[WAITING][VALUE_BYTES];
    size_t length;
} outcomes;

static uint32_t now;

#define NOTE_OUTCOME(...) (CHECK(outcomes.length < WAITING), sprintf(outcomes.text[outcomes.length++], __VA_ARGS__))

/* ---- The firmware ---- */

static message *enqueue(queue *waiting) {
    CHECK(waiting->length < WAITING);
    message *last = &waiting->items[waiting->length++];
    snprintf(last->topic, sizeof last->topic, "%s", text_of("topic"));
    return last;
}

static void drain(queue *waiting, bool (*finish)(message *)) {
    while (waiting->length && finish(waiting->items)) {
        memmove(waiting->items, waiting->items + 1, --waiting->length * sizeof(message));
    }
}

static bool open_message(message *arrived) {
    prisec_message opened;
    const char *writer;
    prisec_status status = prisec_open(&device, &opened, &writer, arrived->topic, arrived->content.bytes,
                                       arrived->content.length, now + CLOCK_OFFSET);
    if (status == PRISEC_OK) {
        char proven[32] = "";
        prisec_details details = prisec_last_opened(&device);
        if (details.writer_proven) {
            sprintf(proven, " proven at %lu", (unsigned long)details.sealed_at);
        }
        NOTE_OUTCOME("delivered %.*s from %s%s%s", (int)opened.length, (const char *)opened.payload, writer,
                     opened.retained ? " retained" : "", proven);
    } else if (status != PRISEC_WAIT) {
        NOTE_OUTCOME("rejected %s", prisec_status_name(status));
    }
    return status != PRISEC_WAIT;
}

static bool seal_message(message *given) {
    uint8_t bytes[BLOB_BYTES];
    prisec_frame frame = {bytes, sizeof bytes, 0};
    prisec_message plain = {given->topic, given->content.bytes, given->content.length, IS(given->as, "retained")};
    prisec_status status =
        (IS(given->as, "will") ? prisec_seal_will : prisec_seal)(&device, &frame, &plain, now + CLOCK_OFFSET);
    if (status == PRISEC_OK) {
        char hex[2 * BLOB_BYTES + 1];
        for (size_t i = 0; i < frame.length; i++) {
            sprintf(hex + 2 * i, "%02x", bytes[i]);
        }
        NOTE_OUTCOME("sealed %s", hex);
    } else if (status != PRISEC_WAIT) {
        NOTE_OUTCOME("failed %s", prisec_status_name(status));
    }
    return status != PRISEC_WAIT;
}

static void listen_soon(void) {
    firmware.awaits_listen = firmware.filter[0] != 0;
    firmware.listen_at = now;
}

static void receive(blob frame, bool answers_listen) {
    prisec_status status = prisec_receive(&device, frame.bytes, frame.length, now + CLOCK_OFFSET);
    if (status == PRISEC_RIGHTS_CHANGED) {
        listen_soon();
    } else if (status == PRISEC_LISTENING) {
        if (!firmware.subscribed) {
            NOTE_OUTCOME("subscribed");
        }
        firmware.subscribed = true;
        firmware.awaits_listen = false;
        firmware.refusal = PRISEC_OK;
    } else if (answers_listen && status != PRISEC_UNEXPECTED && status != PRISEC_BAD_TAG) {
        if (status != firmware.refusal) {
            NOTE_OUTCOME("refused %s", prisec_status_name(status));
        }
        firmware.awaits_listen = status == PRISEC_BUSY;
        firmware.refusal = status;
    }
}

static void work(void) {
    uint8_t bytes[BLOB_BYTES];
    prisec_frame request = {bytes, sizeof bytes, 0};
    if (firmware.awaits_listen && now >= firmware.listen_at) {
        firmware.listen_at = now + LISTEN_RETRY_SECONDS;
        CHECK(prisec_listen(&device, &request, firmware.filter) == PRISEC_OK);
        take_request(&request, now);
    }
    drain(&firmware.arrived, open_message);
    drain(&firmware.to_publish, seal_message);
    while (prisec_poll(&device, &request, PRISEC_BATTERY_UNKNOWN, now + CLOCK_OFFSET) == PRISEC_OK) {
        take_request(&request, now);
    }
}

static void settle(void) {
    const reply *due = next_reply(now);
    do {
        for (; due; due = next_reply(now)) {
            receive(due->frame, due->to_listen);
        }
        work();
    } while ((due = next_reply(now)) != NULL);
}

/* ---- The steps ---- */

static void start(void) {
    memset(&firmware, 0, sizeof firmware);
    CHECK(prisec_start(&device) == PRISEC_OK);
    if (IS(text_of("persistent"), "true")) {
        prisec_use_persistent_session(&device);
    }
    expect_new_run();
}

static void publish(void) {
    message *given = enqueue(&firmware.to_publish);
    snprintf(given->as, sizeof given->as, "%s", text_of("as"));
    given->content.length = strlen(text_of("payload"));
    CHECK(given->content.length <= BLOB_BYTES);
    memcpy(given->content.bytes, text_of("payload"), given->content.length);
}

static void expect(void) {
    char allowed[VALUE_BYTES + 8], actual[VALUE_BYTES + 8];
    const char *outcome = outcomes.length ? outcomes.text[0] : "nothing";
    sprintf(allowed, "| %s |", text_of("outcome"));
    snprintf(actual, sizeof actual, "| %s |", outcome);
    require(strstr(allowed, actual) != NULL, "the outcome is", outcome);
    if (outcomes.length) {
        memmove(outcomes.text, outcomes.text + 1, --outcomes.length * sizeof outcomes.text[0]);
    }
}

static void take_step(const char *step) {
    if (IS(step, "start")) {
        start();
    } else if (IS(step, "answer")) {
        add_rule();
    } else if (IS(step, "subscribe")) {
        snprintf(firmware.filter, sizeof firmware.filter, "%s", text_of("filter"));
        listen_soon();
    } else if (IS(step, "publish")) {
        publish();
    } else if (IS(step, "message")) {
        enqueue(&firmware.arrived)->content = bytes_of("frame");
    } else if (IS(step, "down")) {
        receive(bytes_of("frame"), false);
    } else if (IS(step, "replay")) {
        repeat_replies();
    } else if (IS(step, "reconnect")) {
        prisec_reconnected(&device);
        listen_soon();
    } else if (IS(step, "wait")) {
        for (long left = number_of("seconds"); left > 0; left--) {
            now++;
            settle();
        }
    } else if (IS(step, "sleep")) {
        now += (uint32_t)number_of("seconds");
    } else if (IS(step, "wake")) {
        prisec_end_leases(&device);
    } else if (IS(step, "expect")) {
        expect();
    } else if (IS(step, "mark")) {
        mark_requests();
    } else if (IS(step, "count")) {
        count_requests();
    } else {
        require(false, "unknown step", step);
    }
    settle();
}

static bool is_able(void) {
    char words[VALUE_BYTES];
    strcpy(words, has_field("requires") ? text_of("requires") : "");
    for (const char *word = strtok(words, " "); word; word = strtok(NULL, " ")) {
        const char *const *ability = abilities;
        while (*ability && !IS(word, *ability)) {
            ability++;
        }
        if (!*ability) {
            return false;
        }
    }
    return true;
}

int main(void) {
    static char skipped[VALUE_BYTES];
    unsigned passed = 0, failed = 0;
    for (bool more = next_step(); more;) {
        CHECK(IS(text_of("step"), "case"));
        begin_case();
        bool able = is_able();
        if (!able) {
            snprintf(skipped + strlen(skipped), sizeof skipped - strlen(skipped), " %s", text_of("name"));
        }
        now = 0;
        outcomes.length = 0;
        reset_gateway();
        while ((more = next_step()) && !IS(text_of("step"), "case")) {
            if (able && !case_failed()) {
                take_step(text_of("step"));
            }
        }
        require(!outcomes.length, "an outcome is left over:", outcomes.text[0]);
        failed += case_failed();
        passed += able && !case_failed();
    }
    printf("%u cases passed and %u failed. Skipped:%s\n", passed, failed, skipped);
    CHECK(IS(skipped, expected_skips));
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
