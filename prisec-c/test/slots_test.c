/* Writing proof tags and checking one's own, and the grants that make it possible. */
#include "proven.h"

static bool wrote(uint32_t counter) {
    uint8_t expected[48];
    return frame.length == seal_message(expected, &terms, counter, &sent) && memcmp(bytes, expected, frame.length) == 0;
}

static void a_writer_tags_messages_retained_values_and_wills(void) {
    restart_proven(PRISEC_STATE_KIND);
    terms.slots = 3;
    CHECK(write() == PRISEC_WAIT && granted(PRISEC_WRITE) && write() == PRISEC_OK && bytes[0] == 0xB6 && wrote(0));
    pass(7);
    sent.retained = true;
    CHECK(write() == PRISEC_OK && bytes[0] == 0xB7 && wrote(1));
    terms.will = true;
    CHECK(prisec_seal_will(&device, &frame, &sent, now) == PRISEC_OK && bytes[0] == 0xB8 && wrote(2));

    frame.capacity = frame.length - 1;
    CHECK(write() == PRISEC_TOO_LARGE && frame.length == 0);
    frame.capacity++;
    CHECK(write() == PRISEC_OK);
    frame.capacity = sizeof bytes;
}

static void a_will_needs_a_state_channel_and_may_be_plain(void) {
    restart_proven(PRISEC_EVENTS);
    CHECK(write() == PRISEC_WAIT && granted(PRISEC_WRITE));
    CHECK(prisec_seal_will(&device, &frame, &sent, now) == PRISEC_NOT_RETAINABLE);
    terms.will = true;
    CHECK(fetch_and_read(0) == PRISEC_NOT_RETAINABLE);

    restart(PRISEC_STATE_KIND);
    CHECK(write() == PRISEC_WAIT && granted(PRISEC_WRITE));
    CHECK(prisec_seal_will(&device, &frame, &sent, now) == PRISEC_OK && bytes[0] == 0xB1);
}

static void a_reader_learns_what_is_proven_and_when_it_was_sealed(void) {
    restart_proven(PRISEC_STATE_KIND);
    CHECK(read(0) == PRISEC_WAIT && next_request() == PRISEC_READ && asked_length == 8);
    CHECK(memcmp(bytes + 3, "\1" DECLARATION, 5) == 0);
    CHECK(answer(agreement()) == PRISEC_OK && read(0) == PRISEC_OK && !got.retained);
    prisec_details details = prisec_last_opened(&device);
    CHECK(details.writer_proven && details.sealed_at == MADE + 1000 && !details.will);
    terms.will = true;
    CHECK(read(1) == PRISEC_OK && got.retained && prisec_last_opened(&device).will);

    pass(1);
    terms.id.low++;
    terms.form = PRISEC_PLAIN;
    CHECK(fetch_and_read(0) == PRISEC_OK);
    details = prisec_last_opened(&device);
    CHECK(!details.writer_proven && !details.sealed_at && !details.will);
}

/* Another reader has the message key, and so can seal a frame whose own tag is right. */
static void a_forgery_is_refused_and_does_not_move_the_window(uint8_t form) {
    restart_proven(PRISEC_EVENTS);
    terms.form = form;
    CHECK(fetch_and_read(0) == PRISEC_OK);
    size_t length = sealed(1000);
    bytes[length - (form == PRISEC_SIGNED ? 65 : 1)] ^= 1;
    CHECK(open_bytes(length) == PRISEC_BAD_PROOF && read(1) == PRISEC_OK && read(1) == PRISEC_DUPLICATE);
}

static void only_the_parts_that_are_for_others_may_change(void) {
    restart_proven(PRISEC_STATE_KIND);
    terms.slots = 3;
    CHECK(fetch_and_read(0) == PRISEC_OK);
    size_t length = sealed(1), own = length - 16;
    for (size_t at = 0; at < length; at++) {
        if (at < own - 8 || (at >= own && at < own + 8)) {
            sealed(1);
            bytes[at] ^= 1;
            CHECK(open_bytes(length) != PRISEC_OK);
        }
        sealed(1);
        CHECK(open_bytes(at) != PRISEC_OK);
    }
    sealed(1);
    bytes[own - 1] ^= 1;
    bytes[length - 1] ^= 1;
    CHECK(open_bytes(length) == PRISEC_OK);
}

static void a_frame_of_the_other_form_is_refused(uint8_t slots_of_the_key) {
    restart_proven(PRISEC_EVENTS);
    terms.slots = slots_of_the_key;
    terms.slot = slots_of_the_key / 2;
    CHECK(fetch_and_read(0) == PRISEC_OK && !next_request());
    terms.form = PRISEC_PLAIN;
    CHECK(read(1) == PRISEC_BAD_PROOF);

    restart(PRISEC_EVENTS);
    CHECK(fetch_and_read(0) == PRISEC_OK);
    terms.form = PRISEC_PROVEN;
    CHECK(read(1) == PRISEC_BAD_PROOF);
}

static void a_wrong_proof_makes_the_reader_notice_a_reissued_id(void) {
    restart_proven(PRISEC_EVENTS);
    CHECK(fetch_and_read(5) == PRISEC_OK);
    pass(1);
    terms.reissues = 1;
    CHECK(read(0) == PRISEC_BAD_PROOF && refused(PRISEC_RENEW, PRISEC_DENIED) && fetch_and_read(0) == PRISEC_OK);
}

static prisec_status outcome_of_the_grant(uint8_t form, uint8_t slot_count, uint8_t slot) {
    restart_proven(PRISEC_EVENTS);
    CHECK(read(0) == PRISEC_WAIT && next_request());
    terms.form = form;
    terms.slots = slot_count;
    terms.slot = slot;
    CHECK(answer(agreement()) == PRISEC_OK);
    terms.slots = 2;
    return read(0);
}

static void a_grant_that_cannot_be_used_is_a_refusal(void) {
    CHECK(outcome_of_the_grant(3, 2, 1) == PRISEC_UNSUPPORTED_VERSION);
    CHECK(outcome_of_the_grant(PRISEC_PROVEN, 2, 2) == PRISEC_MALFORMED);
    CHECK(outcome_of_the_grant(PRISEC_PROVEN, 0, 1) == PRISEC_MALFORMED);

    restart_proven(PRISEC_EVENTS);
    terms.slots = 17;
    CHECK(write() == PRISEC_WAIT && granted(PRISEC_WRITE) && write() == PRISEC_MALFORMED);
    restart_proven(PRISEC_EVENTS);
    terms.form = PRISEC_SIGNED;
    CHECK(write() == PRISEC_WAIT && granted(PRISEC_WRITE) && write() == PRISEC_UNSUPPORTED_VERSION);
    restart_proven(PRISEC_EVENTS);
    CHECK(write() == PRISEC_WAIT && refused(PRISEC_WRITE, 9) && write() == PRISEC_NEEDS_PROOF);

    /* From the form alone to all but the public key's last byte. */
    for (uint8_t missing = 1; missing <= 5 + 2 + 2 + 16 + 32; missing++) {
        restart_proven(PRISEC_EVENTS);
        terms.form = PRISEC_SIGNED;
        CHECK(read(0) == PRISEC_WAIT && next_request() && answer(agreement() - missing) == PRISEC_OK);
        CHECK(read(0) == PRISEC_MALFORMED);
    }
}

#ifndef __AVR__
static void the_largest_frames_fit_the_stated_sizes(void) {
    static const prisec_credentials strong = {&prisec_chacha20_poly1305, 7, bytes, bytes};
    char scope[PRISEC_NAME_BYTES] = {0};
    restart_proven(PRISEC_EVENTS);
    terms.suite = strong.suite;
    terms.form = PRISEC_SIGNED;
    terms.slots = 16;
    terms.id.high = terms.lease = terms.age = terms.seconds = UINT32_MAX;
    CHECK(sealed(UINT32_MAX) <= sent.length + PRISEC_MAX_OVERHEAD);
    terms.scope = memset(scope, 'a', sizeof scope - sizeof "phone" - 1);
    CHECK(seal_reply(bytes, grant_body(bytes, &terms, PRISEC_READ), &strong, 1, UINT32_MAX) <= PRISEC_MAX_REPLY);
}
#endif

int main(void) {
    a_writer_tags_messages_retained_values_and_wills();
    a_will_needs_a_state_channel_and_may_be_plain();
    a_reader_learns_what_is_proven_and_when_it_was_sealed();
    a_forgery_is_refused_and_does_not_move_the_window(PRISEC_PROVEN);
    a_forgery_is_refused_and_does_not_move_the_window(PRISEC_SIGNED);
    only_the_parts_that_are_for_others_may_change();
    a_frame_of_the_other_form_is_refused(0);
    a_frame_of_the_other_form_is_refused(2);
    a_wrong_proof_makes_the_reader_notice_a_reissued_id();
    a_grant_that_cannot_be_used_is_a_refusal();
#ifndef __AVR__
    the_largest_frames_fit_the_stated_sizes();
#endif
    puts("passed");
    return 0;
}
