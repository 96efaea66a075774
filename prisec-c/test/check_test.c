/* A reader that has no slot, and asks the gateway about each message. */
#include "proven.h"

static void start_asking(uint8_t form) {
    restart_proven(PRISEC_STATE_KIND);
    terms.form = form;
    terms.slot = 0;
    CHECK(fetch_and_read(0) == PRISEC_WAIT);
}

static void a_message_waits_untouched_until_the_gateway_agrees(uint8_t form) {
    uint8_t start[16];
    start_asking(form);
    size_t length = sealed(0);
    memcpy(start, bytes, sizeof start);
    CHECK(open_bytes(length) == PRISEC_WAIT && memcmp(start, bytes, sizeof start) == 0);
    CHECK(next_request() == PRISEC_CHECK && memcmp(bytes, "\6\254\2\0\27\12", 6) == 0);
    CHECK(memcmp(bytes + 6, start, 6) == 0 && asked_length == 29U + (form == PRISEC_SIGNED ? 64 : 8));
    bytes[0] = PRISEC_BUSY;
    CHECK(answer(1) == PRISEC_OK && read(0) == PRISEC_WAIT && !next_request());
    pass(4);
    terms.seconds -= 4;
    CHECK(granted(PRISEC_CHECK) && read(0) == PRISEC_OK && prisec_last_opened(&device).writer_proven);
    CHECK(!next_request() && read(1) == PRISEC_WAIT && granted(PRISEC_CHECK) && read(1) == PRISEC_OK);
}

static void a_signed_key_with_no_slots_needs_a_check_too(void) {
    restart_proven(PRISEC_EVENTS);
    terms.form = PRISEC_SIGNED;
    terms.slots = terms.slot = 0;
    CHECK(fetch_and_read(0) == PRISEC_WAIT && refused(PRISEC_CHECK, 10) && read(0) == PRISEC_BAD_PROOF);
}

static void a_refused_message_leaves_its_counter_to_the_writer(void) {
    start_asking(PRISEC_PROVEN);
    CHECK(refused(PRISEC_CHECK, PRISEC_BAD_PROOF) && read(0) == PRISEC_BAD_PROOF && !next_request());
    sent.payload = (const uint8_t *)"shut";
    CHECK(read(0) == PRISEC_WAIT && granted(PRISEC_CHECK) && read(0) == PRISEC_OK);
}

/* Gives a forgery the genuine frame's proof. With `late`, it comes after the answer, and otherwise before. */
static void expect_no_use_of_the_answer(const char *topic, const char *payload, bool late) {
    uint8_t proof[16];
    start_asking(PRISEC_PROVEN);
    memcpy(proof, bytes + sealed(0) - sizeof proof, sizeof proof);
    CHECK(next_request() == PRISEC_CHECK && (!late || answer(agreement()) == PRISEC_OK));
    sent.topic = topic;
    sent.payload = (const uint8_t *)payload;
    for (uint8_t tries = 0; tries < 2; tries++) {
        size_t length = sealed(0);
        memcpy(bytes + length - sizeof proof, proof, sizeof proof);
        CHECK(open_bytes(length) == PRISEC_WAIT);
        CHECK(tries || answer(agreement()) == (late ? PRISEC_UNEXPECTED : PRISEC_OK));
    }
    CHECK(next_request() == PRISEC_CHECK);
}

static void an_answer_is_for_exactly_one_message(void) {
    for (uint8_t late = 0; late < 2; late++) {
        expect_no_use_of_the_answer("a/b", "shut", late);
        expect_no_use_of_the_answer("a/c", "open", late);
    }
    /* Every byte of the request counts, also where a holder of the key has made the message's own tag the same. */
    for (uint8_t at = 0; at < 36; at++) {
        start_asking(PRISEC_PROVEN);
        CHECK(granted(PRISEC_CHECK) && state.keys[1].check_length == 36);
        prisec_check_fields(state.keys + 1)[at] ^= 1;
        CHECK(read(0) == PRISEC_WAIT);
    }
}

static void the_gateway_is_not_asked_about_what_fails_anyway(void) {
    start_asking(PRISEC_PROVEN);
    CHECK(granted(PRISEC_CHECK) && read(0) == PRISEC_OK && read(0) == PRISEC_DUPLICATE);
    size_t length = sealed(1);
    bytes[7] ^= 1;
    CHECK(open_bytes(length) == PRISEC_BAD_TAG);
    terms.seconds = 0;
    CHECK(read(1) == PRISEC_TOO_OLD && !next_request());
}

static void an_unchecked_value_leaves_no_mark(void) {
    start_asking(PRISEC_PROVEN);
    sent.retained = true;
    CHECK(granted(PRISEC_CHECK) && read(9) == PRISEC_WAIT && refused(PRISEC_CHECK, PRISEC_BAD_PROOF));
    CHECK(read(9) == PRISEC_BAD_PROOF && read(1) == PRISEC_WAIT && granted(PRISEC_CHECK) && read(1) == PRISEC_OK);
}

static void a_check_that_does_not_fit_fails_instead_of_waiting(void) {
    for (uint8_t capacity = 20; capacity <= 40; capacity += 20) {
        start_asking(PRISEC_PROVEN);
        CHECK(prisec_poll(&device, &(prisec_frame){bytes, capacity, 0}, 0, now) == PRISEC_TOO_LARGE);
        CHECK(read(0) == PRISEC_TOO_LARGE);
    }

    prisec_device small = device;
    small.state_bytes = sizeof(prisec_smallest_state);
    CHECK(prisec_open(&small, &got, NULL, sent.topic, bytes, sealed(0), now) == PRISEC_TOO_LARGE);
}

static void a_writer_and_reader_with_no_spare_place_still_gets_on(void) {
    start_asking(PRISEC_PROVEN);
    CHECK(write() == PRISEC_WAIT);
    terms.id.low++;
    CHECK(granted(PRISEC_WRITE) && write() == PRISEC_OK && granted(PRISEC_CHECK));
    terms.id.low--;
    CHECK(fetch_and_read(0) == PRISEC_OK && read(1) == PRISEC_WAIT && granted(PRISEC_CHECK) && read(1) == PRISEC_OK);
}

static void a_check_never_pushes_out_its_own_key(void) {
    start_asking(PRISEC_PROVEN);
    CHECK(granted(PRISEC_CHECK) && read(0) == PRISEC_OK && write() == PRISEC_WAIT);
    CHECK(read(1) == PRISEC_WAIT && granted(PRISEC_CHECK) && read(1) == PRISEC_OK);
}

static void a_kept_request_is_never_taken_for_a_key(void) {
    static const prisec_trace none;
    char topic[16];
    start_asking(PRISEC_SIGNED);
    sent.payload = (const uint8_t *)"twenty bytes of text";
    sent.length = 20;
    CHECK(granted(PRISEC_CHECK) && read(1) == PRISEC_WAIT);
    /* The signature's end lies where a key has its scope. */
    sent.topic = strcpy(topic, state.keys[1].names);
    CHECK(*topic && write() == PRISEC_WAIT && next_request() == PRISEC_WRITE);
    CHECK(refused(PRISEC_CHECK, PRISEC_BAD_PROOF));
    sent.topic = "a/b";
    CHECK(write() == PRISEC_WAIT && state.keys[1].call.role == PRISEC_ASKING);
    CHECK(!state.session.traces->in_use && memcmp(state.session.untraced[0], none.number, sizeof none.number) == 0);
}

#ifndef __AVR__
/* Around the longest subject that is sent whole, and with topics whose length takes two bytes. */
static void long_messages_are_checked_and_bound_too(void) {
    static uint8_t payload[300];
    static char topic[140] = "a/";
    for (uint8_t long_topic = 0; long_topic < 2; long_topic++) {
        memset(topic + 2, 'b', long_topic ? sizeof topic - 3 : 1);
        for (size_t length = 95; length < sizeof payload; length += length == 110 ? 120 : length < 240 ? 1 : 50) {
            size_t whole = length + (long_topic ? 157 : 19);
            start_asking(PRISEC_SIGNED);
            sent = (prisec_message){topic, payload, length, false};
            CHECK(granted(PRISEC_CHECK) && read(1) == PRISEC_WAIT && granted(PRISEC_CHECK));
            CHECK(asked_length == (whole > 255 ? 1 + 33 : whole + 1 + (whole > 127)) + 4 + 65);
            payload[length - 1]++;
            CHECK(read(1) == PRISEC_WAIT && granted(PRISEC_CHECK) && read(1) == PRISEC_OK);
        }
    }
}
#else
static void a_check_larger_than_a_place_is_too_large(void) {
    start_asking(PRISEC_SIGNED);
    CHECK(granted(PRISEC_CHECK));
    uint8_t message[170];
    sent.payload = (const uint8_t *)&cache;
    sent.length = 70;
    size_t length = seal_message(message, &terms, 1, &sent);
    CHECK(prisec_open(&device, &got, NULL, sent.topic, message, length, now) == PRISEC_TOO_LARGE);
}
#endif

int main(void) {
    a_message_waits_untouched_until_the_gateway_agrees(PRISEC_PROVEN);
    a_message_waits_untouched_until_the_gateway_agrees(PRISEC_SIGNED);
    a_signed_key_with_no_slots_needs_a_check_too();
    a_refused_message_leaves_its_counter_to_the_writer();
    an_answer_is_for_exactly_one_message();
    the_gateway_is_not_asked_about_what_fails_anyway();
    an_unchecked_value_leaves_no_mark();
    a_check_that_does_not_fit_fails_instead_of_waiting();
    a_writer_and_reader_with_no_spare_place_still_gets_on();
    a_check_never_pushes_out_its_own_key();
    a_kept_request_is_never_taken_for_a_key();
#ifndef __AVR__
    long_messages_are_checked_and_bound_too();
#else
    a_check_larger_than_a_place_is_too_large();
#endif
    puts("passed");
    return 0;
}
