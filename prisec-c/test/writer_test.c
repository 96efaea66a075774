/* The writer, with its leases and hints. */
#include "device.h"

static prisec_status write_to(const char *topic) {
    return prisec_seal(&device, &frame, &(prisec_message){topic, (const uint8_t *)"21.5", 4, false}, now);
}

static prisec_status write(void) {
    return write_to("a/b");
}

static bool writes_counter(uint32_t counter) {
    uint8_t expected[32];
    size_t length =
        seal_message(expected, &terms, counter, &(prisec_message){"a/b", (const uint8_t *)"21.5", 4, false});
    return write() == PRISEC_OK && frame.length == length && memcmp(bytes, expected, length) == 0;
}

static void start_writing(uint8_t kind) {
    restart(kind);
    CHECK(write() == PRISEC_WAIT && frame.length == 0 && granted(PRISEC_WRITE) && writes_counter(0));
}

static bool is_wiped(const void *memory, size_t length) {
    const uint8_t *byte = memory;
    return byte[0] == 0 && memcmp(byte, byte + 1, length - 1) == 0;
}

static void one_key_serves_its_scope_and_counts_up(void) {
    start_writing(PRISEC_EVENTS);
    CHECK(writes_counter(1) && write_to("a/c") == PRISEC_OK && writes_counter(3) && !next_request());
    CHECK(write_to("b") == PRISEC_WAIT && next_request() == PRISEC_WRITE && asked_length == 10);
    CHECK(memcmp(bytes, "\1\1b\4\120\1" DECLARATION, 10) == 0);
}

static void a_reply_counts_once_and_only_for_its_own_request(void) {
    restart(PRISEC_EVENTS);
    CHECK(write() == PRISEC_WAIT && next_request());
    size_t length = seal_reply(bytes, agreement(), &credentials, asked.run - 1, asked.sequence);
    CHECK(prisec_receive(&device, bytes, length, now) == PRISEC_BAD_TAG && write() == PRISEC_WAIT);
    length = agreement();
    CHECK(answer(length) == PRISEC_OK && is_wiped(bytes + 14, length) && writes_counter(0));
    CHECK(answer(agreement()) == PRISEC_UNEXPECTED && writes_counter(1));
    asked.sequence = 0;
    CHECK(answer(agreement()) == PRISEC_UNEXPECTED && writes_counter(2));
}

static void retries_slow_down_and_take_new_sequences(void) {
    static const uint8_t waits[] = {4, 8, 16, 32, 64, 64};
    restart(PRISEC_EVENTS);
    CHECK(write() == PRISEC_WAIT && refused(PRISEC_WRITE, PRISEC_BUSY) && write() == PRISEC_WAIT);
    for (uint8_t i = 0; i < sizeof waits; i++) {
        now += waits[i] - 1U;
        CHECK(!next_request());
        now++;
        CHECK(next_request() == PRISEC_WRITE && asked.sequence == i + 2U);
    }
    prisec_reconnected(&device);
    now++;
    CHECK(granted(PRISEC_WRITE) && writes_counter(0));
}

static void a_lease_runs_from_the_request_and_is_renewed_at_half(void) {
    restart(PRISEC_EVENTS);
    CHECK(write() == PRISEC_WAIT && next_request());
    now += 29;
    CHECK(answer(agreement()) == PRISEC_OK && writes_counter(0) && !next_request());
    now += 1;
    CHECK(!next_request() && writes_counter(1) && next_request() == PRISEC_RENEW);
    now += 29;
    CHECK(writes_counter(2));
    now += 1;
    CHECK(write() == PRISEC_WAIT && granted(PRISEC_RENEW) && writes_counter(3));

    now -= 5;
    CHECK(write() == PRISEC_WAIT && granted(PRISEC_RENEW) && writes_counter(4));
    prisec_end_leases(&device);
    CHECK(write() == PRISEC_WAIT && granted(PRISEC_RENEW) && writes_counter(5));
}

static void a_hint_holds_the_key_until_the_gateway_answers_or_proves_silent(void) {
    start_writing(PRISEC_EVENTS);
    CHECK(hint(301) == PRISEC_OK && writes_counter(1));
    CHECK(hint(300) == PRISEC_OK && write() == PRISEC_WAIT && !next_request());
    now++;
    CHECK(granted(PRISEC_RENEW) && writes_counter(2));

    prisec_reconnected(&device);
    now++;
    CHECK(!next_request() && write() == PRISEC_WAIT && next_request() == PRISEC_RENEW);
    now += 4;
    CHECK(next_request() == PRISEC_RENEW && writes_counter(3));
    CHECK(hint(300) == PRISEC_OK && answer(agreement()) == PRISEC_OK && writes_counter(4));
}

static void a_hint_that_overtakes_its_grant_is_not_lost(void) {
    restart(PRISEC_EVENTS);
    CHECK(write() == PRISEC_WAIT && next_request() && hint(300) == PRISEC_OK);
    CHECK(answer(agreement()) == PRISEC_OK && write() == PRISEC_WAIT);
    now++;
    CHECK(granted(PRISEC_RENEW) && writes_counter(0));
}

static PRISEC_NOINLINE void the_state_alone_carries_a_writer_through_sleep(void) {
    start_writing(PRISEC_EVENTS);
    prisec_smallest_state kept;
    prisec_device woken = device;
    woken.state = memcpy(&kept, &state, sizeof kept);
    woken.state_bytes = sizeof kept;
    prisec_stop(&device);

    CHECK(prisec_seal(&woken, &frame, &(prisec_message){"a/b", up_key, 1, false}, now + 10) == PRISEC_OK);
    uint8_t expected[16];
    CHECK(frame.length == seal_message(expected, &terms, 1, &(prisec_message){"a/b", up_key, 1, false}));
    CHECK(memcmp(bytes, expected, frame.length) == 0);
}

/* A gateway that was restored gives out long numbers. */
static void the_longest_ids_and_device_numbers_work(void) {
    static const prisec_credentials late = {&prisec_speck128_128_ccm_8, UINT32_MAX, up_key, down_key};
    static const uint32_t highs[] = {0, 1UL << 10, UINT32_MAX};
    for (uint8_t i = 0; i < sizeof highs / sizeof *highs; i++) {
        restart(PRISEC_EVENTS);
        terms.id.low = 0xC0000001UL;
        terms.id.high = highs[i];
        CHECK(write() == PRISEC_WAIT && granted(PRISEC_WRITE) && writes_counter(0));
        bytes[0] = PRISEC_HINT;
        size_t length = (size_t)(prisec_copy_id(bytes + 1, bytes + 1) - bytes);
        CHECK(prisec_receive(&device, bytes, length, ++now) == PRISEC_OK && write() == PRISEC_WAIT);
        CHECK(granted(PRISEC_RENEW) && writes_counter(1));
    }

    prisec_device enrolled_late = device;
    enrolled_late.credentials = &late;
    state.session.link = (prisec_link){UINT32_MAX, UINT32_MAX - 1};
    CHECK(prisec_listen(&enrolled_late, &frame, "a") == PRISEC_OK);
    CHECK(open_request(bytes, frame.length, &late, &asked) == 8 && asked.sequence == UINT32_MAX);
    bytes[0] = PRISEC_OK;
    CHECK(prisec_receive(&enrolled_late, bytes, seal_reply(bytes, 1, &late, asked.run, asked.sequence), now) ==
          PRISEC_LISTENING);
    CHECK(prisec_listen(&enrolled_late, &frame, "a") == PRISEC_NOT_STARTED); /* the sequence never wraps */
}

static void expect_a_new_key(void) {
    terms.id.low++;
    terms.retired = 0;
    CHECK(write() == PRISEC_WAIT && granted(PRISEC_WRITE) && writes_counter(0));
}

static void a_key_that_is_retired_refused_or_spent_is_wiped_and_replaced(void) {
    start_writing(PRISEC_EVENTS);
    now += 30;
    terms.retired = 1;
    CHECK(writes_counter(1) && granted(PRISEC_RENEW) && is_wiped(state.keys, sizeof *state.keys));
    expect_a_new_key();
    now += 30;
    CHECK(writes_counter(1) && refused(PRISEC_RENEW, PRISEC_REVOKED));
    expect_a_new_key();
    state.keys[0].trace.counter = 0xFFFFF;
    CHECK(writes_counter(0xFFFFF) && write() == PRISEC_WAIT && is_wiped(&cache, sizeof cache));
    expect_a_new_key();

    start_writing(PRISEC_COMMANDS);
    now += 60;
    expect_a_new_key();
    prisec_stop(&device);
    CHECK(is_wiped(&state, sizeof state) && is_wiped(&cache, sizeof cache) && write() == PRISEC_NOT_STARTED);
}

static void a_refusal_stands_for_a_minute_or_until_rights_change(void) {
    restart(PRISEC_EVENTS);
    CHECK(write() == PRISEC_WAIT && refused(PRISEC_WRITE, PRISEC_DENIED));
    now += 59;
    CHECK(write() == PRISEC_DENIED && !next_request());
    now += 1;
    CHECK(write() == PRISEC_WAIT && refused(PRISEC_WRITE, 11) && write() == PRISEC_UNSUPPORTED_VERSION);
    CHECK(hint(0) == PRISEC_RIGHTS_CHANGED);
    expect_a_new_key();
}

static prisec_status outcome_of_the_grant(void) {
    CHECK(write() == PRISEC_WAIT && granted(PRISEC_WRITE));
    prisec_status status = write();
    restart(PRISEC_EVENTS);
    return status;
}

static void a_grant_that_cannot_be_used_is_a_refusal(void) {
    char scope[PRISEC_NAME_BYTES] = {0};
    restart(3);
    CHECK(outcome_of_the_grant() == PRISEC_UNSUPPORTED_VERSION);
    terms.retired = 2;
    CHECK(outcome_of_the_grant() == PRISEC_UNSUPPORTED_VERSION);
    terms.suite = &prisec_speck128_192_ccm_8;
    CHECK(outcome_of_the_grant() == PRISEC_NO_SUITE);
    terms.scope = memset(scope, 'a', sizeof scope - sizeof "phone");
    CHECK(outcome_of_the_grant() == PRISEC_NAME_TOO_LONG);
    CHECK(write() == PRISEC_WAIT && next_request() && answer(agreement() - 2) == PRISEC_OK);
    CHECK(write() == PRISEC_MALFORMED);
}

static void a_gateway_that_knows_no_proofs_grants_and_renews_plain_keys(void) {
    restart(PRISEC_EVENTS);
    CHECK(write() == PRISEC_WAIT && next_request() && answer(agreement() - 1) == PRISEC_OK && writes_counter(0));
    now += 60;
    CHECK(write() == PRISEC_WAIT && next_request() == PRISEC_RENEW && agreement() && answer(3) == PRISEC_OK);
    CHECK(writes_counter(1));
}

static void mistakes_are_named(void) {
    char topic[PRISEC_NAME_BYTES + 1] = {0};
    start_writing(PRISEC_EVENTS);
    CHECK(write_to("a/+") == PRISEC_BAD_TOPIC && write_to("") == PRISEC_BAD_TOPIC);
    CHECK(write_to(memset(topic, 'b', PRISEC_NAME_BYTES)) == PRISEC_NAME_TOO_LONG);
    CHECK(prisec_seal(&device, &frame, &(prisec_message){"a/b", NULL, 0, true}, now) == PRISEC_NOT_RETAINABLE);
    CHECK(prisec_seal(&device, &frame, &(prisec_message){"a/b", bytes, SIZE_MAX, false}, now) == PRISEC_TOO_LARGE);
    frame.capacity = 15;
    CHECK(write() == PRISEC_TOO_LARGE);
    frame.capacity = 16;
    CHECK(write() == PRISEC_OK);
    frame.capacity = sizeof bytes;
}

int main(void) {
    one_key_serves_its_scope_and_counts_up();
    a_reply_counts_once_and_only_for_its_own_request();
    retries_slow_down_and_take_new_sequences();
    a_lease_runs_from_the_request_and_is_renewed_at_half();
    a_hint_holds_the_key_until_the_gateway_answers_or_proves_silent();
    a_hint_that_overtakes_its_grant_is_not_lost();
    the_state_alone_carries_a_writer_through_sleep();
    the_longest_ids_and_device_numbers_work();
    a_key_that_is_retired_refused_or_spent_is_wiped_and_replaced();
    a_refusal_stands_for_a_minute_or_until_rights_change();
    a_grant_that_cannot_be_used_is_a_refusal();
    a_gateway_that_knows_no_proofs_grants_and_renews_plain_keys();
    mistakes_are_named();
    puts("passed");
    return 0;
}
