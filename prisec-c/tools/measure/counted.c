/* The writer and reader whose instructions are counted under QEMU. It plays its own gateway, as script.c does for the
 * UNO. Each line of its output is a suite, a figure's name, and the instructions to add for the engine. */
#include "../../test/peer.h"
#include "../qemu/counting.h"
#include "client.h"

/* Past this many messages, a counter takes its usual two bytes. */
#define WARM_UP 128

static const char *const suites[] = {
    "AES-128-GCM",        "AES-192-GCM",       "AES-256-GCM",      "AES-128-CCM-8",      "AES-192-CCM-8",
    "AES-256-CCM-8",
#ifndef PRISEC_AES_ENGINE
    "SPECK128-128-GCM",   "SPECK128-192-GCM",  "SPECK128-256-GCM", "SPECK128-128-CCM-8", "SPECK128-192-CCM-8",
    "SPECK128-256-CCM-8", "CHACHA20-POLY1305", "ASCON-AEAD128",    "ACORN-128",
#endif
};

static const uint8_t up_key[32] = {1, 2, 3}, down_key[32] = {4, 5, 6};
static prisec_credentials credentials = {NULL, 300, up_key, down_key};
static PRISEC_STATE(2) state;
static prisec_cache cache;
static const prisec_device device = {&credentials, load_slot, store_slot, &state, sizeof state, &cache, NULL};

static uint8_t payload[1024], bytes[1024 + PRISEC_PLAIN_OVERHEAD];
static prisec_frame frame = {bytes, sizeof bytes, 0};
static const char *suite;
static grant reading, writing;
static uint32_t counter;
static unsigned engine_instructions;
static bool counting;

#ifdef PRISEC_AES_ENGINE
#include "../../test/plain_aes.h"

/* The stand-in's own work is not counted. These take its place: assumptions, which docs/microcontrollers.md explains.
 */
enum { TO_LOAD_A_KEY = 100, TO_ENCRYPT_A_BLOCK = 250 };

bool prisec_aes_engine_begin(const uint8_t *key, size_t key_bytes) {
    stop_counting();
    plain_aes_load(key, key_bytes);
    engine_instructions += TO_LOAD_A_KEY;
    if (counting) {
        start_counting();
    }
    return true;
}

bool prisec_aes_engine_encrypt(uint8_t out[16], const uint8_t in[16]) {
    stop_counting();
    plain_aes_encrypt(out, in);
    engine_instructions += TO_ENCRYPT_A_BLOCK;
    if (counting) {
        start_counting();
    }
    return true;
}

void prisec_aes_engine_end(void) {}
#endif

static void begin(void) {
    engine_instructions = 0;
    counting = true;
    start_counting();
}

static void report(prisec_status status, const char *name, size_t length) {
    counting = false;
    CHECK(status == PRISEC_OK);
    printf("%s %s%u %u\n", suite, name, (unsigned)length, engine_instructions);
    report_count();
}

static prisec_status seal(size_t length) {
    return prisec_seal(&device, &frame, &(prisec_message){OWN_TOPIC, payload, length, false}, 0);
}

static size_t arrival(size_t length) {
    return seal_message(bytes, &reading, counter++, &(prisec_message){TOPIC, payload, length, false});
}

static prisec_status open(size_t frame_length) {
    prisec_message message;
    return prisec_open(&device, &message, NULL, TOPIC, bytes, frame_length, 0);
}

static void grant_request(const grant *terms, uint8_t request) {
    CHECK(prisec_poll(&device, &frame, PRISEC_BATTERY_UNKNOWN, 0) == PRISEC_OK);
    const prisec_link *link = &state.session.link;
    size_t length = seal_reply(bytes, grant_body(bytes, terms, request), &credentials, link->run, link->sequence);
    CHECK(prisec_receive(&device, bytes, length, 0) == PRISEC_OK);
}

static void start_with_keys(uint8_t proof_tags) {
    CHECK(prisec_start(&device) == PRISEC_OK);
    reading = (grant){.lease = 3600, .id = {1000, 0}, .kind = PRISEC_EVENTS, .scope = TOPIC, .age = 1000};
    reading.suite = credentials.suite;
    writing = reading;
    writing.id.low++;
    writing.scope = OWN_TOPIC;
    writing.form = proof_tags ? PRISEC_PROVEN : PRISEC_PLAIN;
    writing.slots = proof_tags;
    CHECK(seal(0) == PRISEC_WAIT);
    grant_request(&writing, PRISEC_WRITE);
    state.keys[0].trace.counter = counter = WARM_UP;
    CHECK(open(arrival(0)) == PRISEC_WAIT);
    grant_request(&reading, PRISEC_READ);
}

/* Both do their work once uncounted, which brings the key into the cache. */
static void count_seal(const char *name, size_t length) {
    seal(length);
    begin();
    prisec_status status = seal(length);
    stop_counting();
    report(status, name, length);
}

static void count_open(size_t length) {
    open(arrival(length));
    size_t frame_length = arrival(length);
    begin();
    prisec_status status = open(frame_length);
    stop_counting();
    report(status, "open", length);
}

int main(void) {
    static const size_t sizes[] = {0, 16, 64, 256, 1024};
    for (size_t i = 0; i < sizeof suites / sizeof *suites; i++) {
        suite = suites[i];
        credentials.suite = suite_named(suite);
        start_with_keys(0);
        for (size_t at = 0; at < sizeof sizes / sizeof *sizes; at++) {
            count_seal("seal", sizes[at]);
            count_open(sizes[at]);
        }
        start_with_keys(2);
        count_seal("provenSeal", 16);
        count_seal("provenSeal", 64);
        start_with_keys(4);
        count_seal("fourSlotsSeal", 16);
        count_seal("fourSlotsSeal", 64);
    }
    return 0;
}
