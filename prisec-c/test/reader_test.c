/* The reader, with its windows and what it remembers of forgotten keys. */
#include "device.h"

#define TRACES (sizeof state.session.traces / sizeof *state.session.traces)

static prisec_message sent = {"a/b", (const uint8_t *)"open", 4, false}, got;

static prisec_status open_bytes(const char *topic, size_t length) {
    const char *writer;
    prisec_status status = prisec_open(&device, &got, &writer, topic, bytes, length, now);
    if (status == PRISEC_OK) {
        CHECK(IS(writer, "phone") && got.retained == sent.retained && got.length == sent.length);
        CHECK(memcmp(got.payload, sent.payload, sent.length) == 0);
    } else {
        CHECK(!got.payload && (length < 8 || memcmp(bytes + 4, "open", 4) != 0));
    }
    return status;
}

static prisec_status read(uint32_t counter) {
    return open_bytes(sent.topic, seal_message(bytes, &terms, counter, &sent));
}

static prisec_status fetch_and_read(uint32_t id, uint32_t counter) {
    terms.id.low = id;
    now++;
    CHECK(read(counter) == PRISEC_WAIT && granted(PRISEC_READ));
    return read(counter);
}

static void start_reading(uint8_t kind) {
    restart(kind);
    CHECK(fetch_and_read(300, 0) == PRISEC_OK);
}

static void the_window_takes_each_counter_once(void) {
    start_reading(PRISEC_EVENTS);
    CHECK(read(0) == PRISEC_DUPLICATE && read(31) == PRISEC_OK && read(0) == PRISEC_DUPLICATE);
    CHECK(read(33) == PRISEC_OK && read(1) == PRISEC_TOO_OLD && read(2) == PRISEC_OK && read(2) == PRISEC_DUPLICATE);
    CHECK(read(65) == PRISEC_OK && read(34) == PRISEC_OK && read(63) == PRISEC_OK);
    CHECK(read(UINT32_MAX) == PRISEC_OK && read(UINT32_MAX) == PRISEC_DUPLICATE && read(0) == PRISEC_TOO_OLD);
}

static void commands_must_rise_and_only_state_is_retained(void) {
    start_reading(PRISEC_COMMANDS);
    CHECK(read(2) == PRISEC_OK && read(1) == PRISEC_TOO_OLD && read(2) == PRISEC_DUPLICATE);
    sent.retained = true;
    CHECK(read(3) == PRISEC_NOT_RETAINABLE);
    start_reading(PRISEC_STATE_KIND);
    CHECK(read(0) == PRISEC_OK);
    sent.retained = false;
}

static void no_changed_or_shortened_message_opens_or_moves_the_window(void) {
    start_reading(PRISEC_STATE_KIND);
    size_t length = seal_message(bytes, &terms, 1, &sent);
    CHECK(open_bytes("a/c", length) == PRISEC_BAD_TAG && open_bytes("b/b", length) == PRISEC_WRONG_TOPIC);
    for (size_t bit = 0; bit < 8 * length; bit++) {
        seal_message(bytes, &terms, 1, &sent);
        bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
        CHECK(open_bytes("a/b", length) != PRISEC_OK);
        seal_message(bytes, &terms, 1, &sent);
        CHECK(open_bytes("a/b", bit / 8) != PRISEC_OK);
    }
    CHECK(read(1) == PRISEC_OK);
    CHECK(open_bytes("a/b", 0) == PRISEC_NOT_SEALED && open_bytes("a/b", 3) == PRISEC_MALFORMED);
    memset(bytes, 0xB9, 20);
    CHECK(open_bytes("a/b", 20) == PRISEC_UNSUPPORTED_VERSION);
}

static void an_empty_payload_and_a_long_key_id_open(void) {
    restart(PRISEC_EVENTS);
    terms.id.high = UINT32_MAX;
    sent.length = 0;
    CHECK(fetch_and_read(5, 0) == PRISEC_OK);
    sent.length = 4;
}

static void made_up_ids_push_out_no_key(void) {
    start_reading(PRISEC_EVENTS);
    CHECK(fetch_and_read(301, 0) == PRISEC_OK);
    for (terms.id.low = 1000; terms.id.low < 1010; terms.id.low++) {
        CHECK(read(0) == PRISEC_WAIT && refused(PRISEC_READ, PRISEC_UNKNOWN_KEY) && read(0) == PRISEC_UNKNOWN_KEY);
    }
    for (terms.id.low = 300; terms.id.low < 302; terms.id.low++) {
        CHECK(read(1) == PRISEC_OK);
    }
    CHECK(fetch_and_read(1009, 0) == PRISEC_OK);
}

static void a_refusal_is_for_its_own_key_only(void) {
    restart(PRISEC_EVENTS);
    CHECK(read(0) == PRISEC_WAIT && refused(PRISEC_READ, PRISEC_BEFORE_JOIN));
    CHECK(read(0) == PRISEC_BEFORE_JOIN && read(1) == PRISEC_BEFORE_JOIN && !next_request());
    CHECK(fetch_and_read(301, 0) == PRISEC_OK);
}

static void a_revoked_key_opens_nothing_and_keeps_its_window_if_it_comes_back(void) {
    start_reading(PRISEC_EVENTS);
    now++;
    CHECK(hint(300) == PRISEC_OK && read(1) == PRISEC_WAIT && refused(PRISEC_RENEW, PRISEC_DENIED));
    CHECK(read(1) == PRISEC_WAIT && refused(PRISEC_READ, PRISEC_DENIED) && read(1) == PRISEC_DENIED);
    CHECK(hint(0) == PRISEC_RIGHTS_CHANGED && fetch_and_read(300, 0) == PRISEC_DUPLICATE && read(1) == PRISEC_OK);
}

static void a_retired_key_still_opens_and_is_the_first_to_go(void) {
    start_reading(PRISEC_EVENTS);
    CHECK(fetch_and_read(301, 0) == PRISEC_OK);
    now++;
    terms.retired = 1;
    CHECK(hint(301) == PRISEC_OK && granted(PRISEC_RENEW) && read(1) == PRISEC_OK);
    terms.retired = 0;
    CHECK(fetch_and_read(302, 0) == PRISEC_OK);
    terms.id.low = 300;
    CHECK(read(1) == PRISEC_OK);
}

static void forgetting_a_key_lets_no_message_in_twice(uint8_t kind) {
    start_reading(kind);
    uint32_t id = 301;
    for (; id <= 302 + TRACES; id++) {
        CHECK(fetch_and_read(id, 5) == PRISEC_OK);
    }
    CHECK(fetch_and_read(id - 3, 5) == PRISEC_DUPLICATE && read(6) == PRISEC_OK);
    CHECK(fetch_and_read(300, 0) == PRISEC_TOO_OLD);
    /* The other sort of key is not affected. */
    terms.kind = kind == PRISEC_COMMANDS ? PRISEC_EVENTS : PRISEC_COMMANDS;
    CHECK(fetch_and_read(200, 0) == PRISEC_OK);
}

static prisec_status listen(uint8_t status) {
    CHECK(prisec_listen(&device, &frame, "a/#") == PRISEC_OK);
    CHECK(open_request(bytes, frame.length, &credentials, &asked) == 10);
    CHECK(memcmp(bytes, "\4\3a/#\1" DECLARATION, 10) == 0);
    bytes[0] = status;
    return answer(1);
}

static void listening_gets_its_answer_once(void) {
    restart(PRISEC_EVENTS);
    CHECK(listen(PRISEC_DENIED) == PRISEC_DENIED && listen(PRISEC_OK) == PRISEC_LISTENING);
    CHECK(answer(1) == PRISEC_UNEXPECTED && prisec_listen(&device, &frame, "") == PRISEC_BAD_TOPIC);
    CHECK(prisec_listen(&device, &(prisec_frame){bytes, 16, 0}, "a/#") == PRISEC_TOO_LARGE);
}

int main(void) {
    the_window_takes_each_counter_once();
    commands_must_rise_and_only_state_is_retained();
    no_changed_or_shortened_message_opens_or_moves_the_window();
    an_empty_payload_and_a_long_key_id_open();
    made_up_ids_push_out_no_key();
    a_refusal_is_for_its_own_key_only();
    a_revoked_key_opens_nothing_and_keeps_its_window_if_it_comes_back();
    a_retired_key_still_opens_and_is_the_first_to_go();
    forgetting_a_key_lets_no_message_in_twice(PRISEC_EVENTS);
    forgetting_a_key_lets_no_message_in_twice(PRISEC_COMMANDS);
    listening_gets_its_answer_once();
    puts("passed");
    return 0;
}
