/* Whichever call of the engine fails, the library says so, gives out nothing, and works again afterwards. */
#include "../src/crypto/aead.h"
#include "engine.h"
#include "peer.h"

#define PAYLOAD "a secret of more than two blocks of AES"

static const uint8_t up_key[32] = {1}, down_key[32] = {2};
static prisec_credentials credentials = {NULL, 7, up_key, down_key};
static const prisec_suite *more_suites[2];
static PRISEC_STATE(2) state;
static prisec_cache cache;
static prisec_device device = {&credentials, load_slot, store_slot, &state, sizeof state, NULL, more_suites};

static const prisec_message sent = {"a/b", (const uint8_t *)PAYLOAD, sizeof PAYLOAD, false};
static uint8_t bytes[256], expected[256];
static prisec_frame frame = {bytes, sizeof bytes, 0};
static size_t length;
static grant terms;

static size_t answer(uint8_t request) {
    const prisec_link *link = &state.session.link;
    CHECK(prisec_poll(&device, &frame, 80, 0) == PRISEC_OK);
    return seal_reply(bytes, grant_body(bytes, &terms, request), &credentials, link->run, link->sequence);
}

static prisec_status seal(void) {
    return prisec_seal(&device, &frame, &sent, 0);
}

static prisec_status open(void) {
    prisec_message got;
    prisec_status status = prisec_open(&device, &got, NULL, sent.topic, bytes, length, 0);
    CHECK(status == PRISEC_OK ? memcmp(got.payload, PAYLOAD, sizeof PAYLOAD) == 0 : !got.payload);
    return status;
}

static prisec_status report(void) {
    return prisec_report(&device, &frame, sent.payload, sent.length);
}

static prisec_status receive(void) {
    return prisec_receive(&device, bytes, length, 0);
}

/* Each of these readies one of the calls above. */

static void nothing(void) {}

static void grant_arrives(void) {
    CHECK(seal() == PRISEC_WAIT);
    length = answer(PRISEC_WRITE);
}

static void key_to_write(void) {
    grant_arrives();
    CHECK(receive() == PRISEC_OK);
}

static void message_arrives(void) {
    length = seal_message(bytes, &terms, 0, &sent);
    CHECK(open() == PRISEC_WAIT);
    length = answer(PRISEC_READ);
    CHECK(receive() == PRISEC_OK);
    length = seal_message(bytes, &terms, 0, &sent);
}

static void message_without_a_slot_arrives(void) {
    terms.slot = 0;
    message_arrives();
}

static void restart(void) {
    CHECK(prisec_start(&device) == PRISEC_OK);
    terms = (grant){.lease = 60, .id = {300, 0}, .suite = credentials.suite, .kind = PRISEC_EVENTS, .scope = "a/+"};
    terms.form = PRISEC_PROVEN;
    terms.slots = 2;
    terms.slot = 1;
    terms.age = terms.seconds = 1000;
}

static bool shows_plaintext(void) {
    for (size_t at = 0; at + 8 <= sizeof bytes; at++) {
        for (size_t from = 0; from + 8 <= sizeof PAYLOAD; from += 8) {
            if (memcmp(bytes + at, &PAYLOAD[from], 8) == 0) {
                return true;
            }
        }
    }
    return false;
}

static void fail_each_step(void (*ready)(void), prisec_status (*call)(void), prisec_status usual) {
    for (engine_fault fault = REPORTS_FAULT; fault <= ANSWERS_ONE_LATE; fault++) {
        for (unsigned step = 1;; step++) {
            restart();
            ready();
            memcpy(expected, bytes, sizeof bytes);
            frame.length = 0;
            engine.misbehaved = false;
            engine.fault = fault;
            engine.fails_in = step;
            prisec_status status = call();
            CHECK(!engine.taken);
            if (engine.fails_in) {
                engine.fails_in = 0;
                CHECK(status == usual && step > 3);
                break;
            }
            if (!engine.misbehaved) {
                CHECK(status == usual && fault >= REPEATS_ANSWER);
                continue;
            }
            CHECK(status == PRISEC_ENGINE_FAILED && frame.length == 0 && !shows_plaintext());

            /* Nothing wrong was kept, such as GCM's hash key. */
            memcpy(bytes, expected, sizeof bytes);
            CHECK(call() == usual);
            if (call == report) {
                prisec_link header;
                CHECK(open_request(bytes, frame.length, &credentials, &header) == 1 + sizeof PAYLOAD);
            }
        }
    }
}

/* These answers look sound, and only the first block's shows them up. Steps 1 and 2 are `begin` and that block. */
static void notices_a_lasting_change(engine_fault fault) {
    for (unsigned step = 3;; step++) {
        restart();
        engine.fault = fault;
        engine.fails_in = step;
        prisec_status status = report();
        if (engine.fails_in) {
            engine.fails_in = 0;
            CHECK(status == PRISEC_OK && step > 6);
            return;
        }
        CHECK(status == PRISEC_ENGINE_FAILED && frame.length == 0 && !shows_plaintext());
        prisec_link header;
        CHECK(report() == PRISEC_OK && open_request(bytes, frame.length, &credentials, &header) == 1 + sizeof PAYLOAD);
    }
}

/* This plaintext makes CCM's last MAC block the same as the counter block that follows it. Their answers cancel. */
static void accepts_the_same_answer_for_the_same_input(void) {
    uint32_t mac_block[4], data[6];
    uint8_t *mac = (uint8_t *)mac_block, *plaintext = (uint8_t *)data;
    memset(mac, 0, sizeof mac_block);
    mac[0] = 0x19;
    mac[15] = 16;
    memset(data, 0xFF, sizeof data);
    CHECK(prisec_aes_engine_begin(up_key, 16) && prisec_aes_engine_encrypt(plaintext, mac));
    prisec_aes_engine_end();
    plaintext[0] ^= 0x01;
    prisec_job job = {.suite = &prisec_aes_128_ccm_8, .key = up_key, .data = plaintext, .length = 16};
    CHECK(prisec_run(&job) && data[4] == 0 && data[5] == 0);
}

static void does_not_start(void) {
    CHECK(prisec_start(&device) == PRISEC_ENGINE_FAILED && !engine.taken);
    CHECK(report() == PRISEC_NOT_STARTED && seal() == PRISEC_NOT_STARTED);
}

static void starts_only_with_the_known_answers(void) {
    credentials.suite = &prisec_aes_128_ccm_8;
    for (engine.fault = REPORTS_FAULT; engine.fault <= LOSES_KEY; engine.fault++) {
        restart();
        memset(engine.output, 0, sizeof engine.output);
        engine.fails_in = 2;
        does_not_start();
    }

    engine.longest_key = 16;
    more_suites[0] = &prisec_chacha20_poly1305;
    restart();
    more_suites[0] = &prisec_aes_256_gcm;
    does_not_start();
    more_suites[0] = NULL;
    engine.longest_key = 32;
}

int main(void) {
    starts_only_with_the_known_answers();
    accepts_the_same_answer_for_the_same_input();
    for (unsigned way = 0; way < 8; way++) {
        credentials.suite = way % 2 ? &prisec_aes_192_gcm : &prisec_aes_128_ccm_8;
        device.cache = way / 2 % 2 ? &cache : NULL;
        engine.lasts = way / 4;
        fail_each_step(nothing, report, PRISEC_OK);
        fail_each_step(grant_arrives, receive, PRISEC_OK);
        fail_each_step(key_to_write, seal, PRISEC_OK);
        fail_each_step(message_arrives, open, PRISEC_OK);
        fail_each_step(message_without_a_slot_arrives, open, PRISEC_WAIT);
        if (engine.lasts) {
            notices_a_lasting_change(WRITES_WRONG_BIT);
            notices_a_lasting_change(LOSES_KEY);
        }
    }
    puts("passed");
    return 0;
}
