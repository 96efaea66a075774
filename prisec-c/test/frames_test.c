/* The Java client's example frames, from standard input, through the public functions. Left out are the frames
 * that this library never meets: those of shared secrets and direct CoAP, and those with a run of over 32 bits. */
#include "jsonl.h"

#include <stdlib.h>

static uint8_t key[32], body[72], bytes[112];
static prisec_credentials credentials = {NULL, 130, key, key};
static PRISEC_STATE(1) state;
static prisec_cache cache;
static const prisec_device device = {&credentials, load_slot, store_slot, &state, sizeof state, &cache, NULL};
static prisec_frame frame = {bytes, sizeof bytes, 0};

static char type[10], topic[24];
static prisec_message message = {topic, body, 0, false};
static uint32_t key_id, counter;
static bool applies;

static void start_before_sequence_5_of_run_7(void) {
    CHECK(prisec_start(&device) == PRISEC_OK);
    state.session.link = (prisec_link){7, 4};
}

static void hold_key(uint8_t role) {
    prisec_key *held = state.keys;
    *held = (prisec_key){.call.role = role, .trace.kind = PRISEC_STATE_KIND, .lease = 60, .names = "home/#"};
    held->suite = credentials.suite->id;
    prisec_put_var(held->call.id, key_id);
    prisec_put_be32(held->trace.number + 4, key_id);
    memcpy(held->material, key, sizeof key);
}

static void check_message(void) {
    prisec_message opened;
    size_t length = read_bytes(bytes, sizeof bytes);
    hold_key(PRISEC_READER);
    uint8_t given[sizeof bytes];
    memcpy(given, bytes, length);
    CHECK(prisec_open(&device, &opened, NULL, topic, bytes, length, 0) == PRISEC_OK);
    CHECK(opened.retained == message.retained && opened.length == message.length);
    CHECK(memcmp(opened.payload, body, opened.length) == 0);
    /* A writer takes a new key long before its counter is high. */
    if (counter == 0) {
        hold_key(PRISEC_WRITER);
        CHECK(prisec_seal(&device, &frame, &message, 0) == PRISEC_OK);
        CHECK(frame.length == length && memcmp(bytes, given, length) == 0);
    }
}

static void ask_to_write(void) {
    const prisec_message reading = {"home/k\303\274che/temp", body, 16, false};
    CHECK(prisec_seal(&device, &frame, &reading, 0) == PRISEC_WAIT);
    CHECK(prisec_poll(&device, &frame, 80, 0) == PRISEC_OK);
}

static void check_reply(void) {
    const prisec_key *granted = state.keys;
    ask_to_write();
    CHECK(prisec_receive(&device, bytes, read_bytes(bytes, sizeof bytes), 0) == PRISEC_OK);
    CHECK(granted->call.role == PRISEC_WRITER && prisec_get_be32(granted->trace.number + 4) == 300 &&
          granted->lease == 3600);
    CHECK(memcmp(granted->material, body + 8, credentials.suite->key_bytes) == 0);
}

static void check_frame(void) {
    start_before_sequence_5_of_run_7();
    if (IS(type, "message")) {
        check_message();
    } else if (IS(type, "request")) {
        CHECK(prisec_request(&device, &frame, body[0], body + 1, message.length - 1) == PRISEC_OK);
        expect_bytes(bytes, frame.length);
    } else {
        check_reply();
    }
}

static void note(const char *name, const char *value) {
    if (IS(name, "suite")) {
        applies = (credentials.suite = suite_named(value)) != NULL;
    } else if (IS(name, "type")) {
        strcpy(type, value);
        applies &= !IS(type, "shared");
    } else if (IS(name, "topic")) {
        strcpy(topic, value);
    } else if (IS(name, "keyId")) {
        key_id = (uint32_t)strtoul(value, NULL, 10);
    } else if (IS(name, "counter")) {
        counter = (uint32_t)strtoul(value, NULL, 10);
    } else if (IS(name, "retained")) {
        message.retained = IS(value, "true");
    } else if (IS(name, "binding") || IS(name, "run") || IS(name, "requestHeader")) {
        applies &= IS(value, "") || IS(value, "7") || IS(value, "b282010705");
    }
}

int main(void) {
    char name[NAME_BYTES], value[sizeof topic];
    unsigned count = 0;
    while (next_field(name)) {
        if (applies && IS(name, "frame")) {
            check_frame();
            count++;
        } else if (IS(name, "key")) {
            read_bytes(key, sizeof key);
        } else if (IS(name, "payload") || IS(name, "body")) {
            message.length = read_bytes(body, sizeof body);
        } else {
            read_text(value, sizeof value);
            note(name, value);
        }
    }
    CHECK(count >= 50);
    printf("%u frames\n", count);
    return 0;
}
