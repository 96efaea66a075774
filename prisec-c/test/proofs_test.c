/* Proven frames from a separate implementation, from standard input: as their writer, as a reader with the last slot,
 * and as a reader with none. The library cannot sign, so as the writer it is compared up to the signature. */
#include "jsonl.h"

#include <stdlib.h>

static uint8_t key[32], origin[32], last_slot_key[32], bytes[340];
static prisec_credentials credentials = {NULL, 130, key, key};
static PRISEC_STATE(2) state;
static prisec_device device = {&credentials, load_slot, store_slot, &state, sizeof state, NULL, NULL};

static char topic[24];
static prisec_message message = {topic, bytes, 0, false};
static uint32_t key_id, counter, seconds, payload_digest, subject_digest;
static size_t subject_length;
static uint8_t form, slot_count;

/* There is no room to keep what is only compared. */
static uint32_t digest(const uint8_t *from, size_t length) {
    uint32_t sum = 0;
    while (length--) {
        sum = sum * 33 + *from++;
    }
    return sum;
}

static void hold_key(uint8_t role, uint8_t slot, const uint8_t *proof_key) {
    prisec_key *held = state.keys;
    CHECK(prisec_start(&device) == PRISEC_OK && prisec_enter(&device, 0));
    held->call.role = role;
    held->trace.kind = PRISEC_STATE_KIND;
    held->trace.counter = role == PRISEC_WRITER ? counter : 0;
    held->lease = 60;
    held->suite = credentials.suite->id;
    held->form = form;
    held->slots = slot_count;
    held->slot = slot;
    held->born = state.session.clock - seconds;
    strcpy(held->names, "home/#");
    prisec_put_var(held->call.id, key_id);
    prisec_put_be32(held->trace.number + 4, key_id);
    memcpy(held->material, key, sizeof key);
    memcpy(held->proof_key, proof_key, sizeof key);
}

/* Leaves the whole frame in `bytes`, and returns its length. */
static size_t check_writer(void) {
    prisec_frame frame = {bytes, sizeof bytes, 0};
    int first = read_byte();
    message.retained = first == PRISEC_PROVEN_RETAINED;
    hold_key(PRISEC_WRITER, 0, origin);
    CHECK((first == PRISEC_PROVEN_WILL ? prisec_seal_will : prisec_seal)(&device, &frame, &message, 0) == PRISEC_OK);
    CHECK(bytes[0] == first);
    for (size_t i = 1; i < frame.length; i++) {
        CHECK(read_byte() == bytes[i]);
    }
    size_t signature = read_bytes(bytes + frame.length, sizeof bytes - frame.length);
    CHECK(signature == (form == PRISEC_SIGNED ? PRISEC_SIGNATURE_BYTES : 0));
    return frame.length + signature;
}

static void check_the_question(size_t length) {
    prisec_message opened;
    size_t proof = form == PRISEC_SIGNED ? PRISEC_SIGNATURE_BYTES : credentials.suite->tag_bytes;
    uint32_t before = digest(bytes, length);
    hold_key(PRISEC_READER, 0, key);
    CHECK(prisec_open(&device, &opened, NULL, topic, bytes, length, 0) == PRISEC_WAIT);
    CHECK(digest(bytes, length) == before);
    prisec_reader in = {prisec_check_fields(state.keys + 1), state.keys[1].check_length, {0}};
    CHECK(prisec_get_var(&in) == key_id && prisec_get_var(&in) == counter && prisec_get_var(&in) == subject_length);
    CHECK(digest(prisec_take(&in, subject_length), subject_length) == subject_digest);
    CHECK(prisec_get_var(&in) == proof && in.left == proof);
    CHECK(memcmp(in.at, bytes + length - (form == PRISEC_SIGNED ? 1U : slot_count) * proof, proof) == 0);
}

static void check_frame(void) {
    prisec_message opened;
    size_t length = check_writer();
    /* An AVR has no room to ask about a subject of 255 bytes. */
    if ((slot_count || form == PRISEC_SIGNED) && subject_length + 72 <= PRISEC_CHECK_ROOM) {
        check_the_question(length);
    }
    if (slot_count || form != PRISEC_SIGNED) {
        hold_key(PRISEC_READER, slot_count ? (uint8_t)(slot_count - 1) : 0, last_slot_key);
        CHECK(prisec_open(&device, &opened, NULL, topic, bytes, length, 0) == PRISEC_OK);
        CHECK(opened.length == message.length && digest(opened.payload, opened.length) == payload_digest);
    }
}

static void take(const char *name) {
    char value[sizeof topic];
    if (IS(name, "key") || IS(name, "origin")) {
        read_bytes(IS(name, "key") ? key : origin, sizeof key);
    } else if (IS(name, "payload")) {
        payload_digest = digest(bytes, message.length = read_bytes(bytes, sizeof bytes));
    } else if (IS(name, "subject")) {
        subject_digest = 0;
        subject_length = 0;
        for (int byte; (byte = read_byte()) >= 0; subject_length++) {
            subject_digest = subject_digest * 33 + (uint8_t)byte;
        }
    } else if (IS(name, "topic")) {
        read_text(topic, sizeof topic);
    } else {
        read_text(value, sizeof value);
        uint32_t number = (uint32_t)strtoul(value, NULL, 10);
        key_id = IS(name, "keyId") ? number : key_id;
        counter = IS(name, "counter") ? number : counter;
        seconds = IS(name, "seconds") ? number : seconds;
        form = IS(name, "form") ? (uint8_t)number : form;
    }
}

int main(void) {
    char name[NAME_BYTES];
    bool is_message = false, applies = false;
    unsigned count = 0;
    while (next_field(name)) {
        if (IS(name, "type")) {
            read_text(name, sizeof name);
            is_message = IS(name, "message");
            applies = false;
        } else if (IS(name, "suite")) {
            read_text(name, sizeof name);
            applies = is_message && (credentials.suite = suite_named(name)) != NULL;
        } else if (IS(name, "slotKeys")) {
            for (slot_count = 0; next_element(); slot_count++) {
                read_bytes(last_slot_key, sizeof last_slot_key);
            }
        } else if (!applies) {
            read_text(name, 1);
        } else if (IS(name, "frame")) {
            check_frame();
            count++;
        } else {
            take(name);
        }
    }
    CHECK(count >= 5);
    printf("%u frames\n", count);
    return 0;
}
