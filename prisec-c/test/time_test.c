/* The ages of keys and messages. With a lease of 60 seconds, the tolerance is 5. */
#include "proven.h"

static void subscribe(void) {
    CHECK(prisec_listen(&device, &frame, "a/#") == PRISEC_OK);
    open_request(bytes, frame.length, &credentials, &asked);
    bytes[0] = PRISEC_OK;
    CHECK(answer(1) == PRISEC_LISTENING);
}

/* Reads a message that was sealed so long ago, and lets the gateway answer what that takes. */
static prisec_status read_aged(uint32_t counter, int32_t age) {
    prisec_status status;
    terms.seconds = terms.age - (uint32_t)age;
    for (uint8_t waits = 0; (status = read(counter)) == PRISEC_WAIT; waits++) {
        CHECK(waits < 2 && next_request() && answer(agreement()) == PRISEC_OK);
    }
    return status;
}

static void use_key(uint32_t id) {
    pass(1);
    terms.id.low = id;
}

static uint32_t seconds_written(void) {
    CHECK(write() == PRISEC_OK);
    return prisec_get_var(&(prisec_reader){bytes + 4, 5, {0}});
}

static void a_writer_counts_from_the_last_answer(void) {
    restart_proven(PRISEC_EVENTS);
    CHECK(write() == PRISEC_WAIT && next_request());
    now += 5;
    CHECK(answer(agreement()) == PRISEC_OK && seconds_written() == 1000);
    now += 30;
    terms.age = 2000;
    CHECK(seconds_written() == 1030 && next_request() == PRISEC_RENEW);
    now += 2;
    CHECK(answer(agreement()) == PRISEC_OK && seconds_written() == 2000);
}

static void a_reader_counts_from_its_request(void) {
    restart_proven(PRISEC_EVENTS);
    CHECK(read(0) == PRISEC_WAIT && next_request());
    now += 5;
    CHECK(answer(agreement()) == PRISEC_OK && read_aged(0, 6) == PRISEC_TOO_OLD && read_aged(0, 5) == PRISEC_OK);
    now += 25;
    terms.age = 2000;
    CHECK(read(1) == PRISEC_OK && next_request() == PRISEC_RENEW);
    now += 3;
    CHECK(answer(agreement()) == PRISEC_OK && read_aged(2, 36) == PRISEC_TOO_OLD && read_aged(2, 35) == PRISEC_OK);
}

static void a_slow_answer_is_asked_for_again(void) {
    restart_proven(PRISEC_EVENTS);
    CHECK(write() == PRISEC_WAIT && next_request());
    now += 6;
    CHECK(answer(agreement()) == PRISEC_OK && write() == PRISEC_WAIT && granted(PRISEC_RENEW) && write() == PRISEC_OK);
    CHECK(read(0) == PRISEC_WAIT && next_request());
    now += 6;
    CHECK(answer(agreement()) == PRISEC_OK && read(0) == PRISEC_WAIT && granted(PRISEC_RENEW) && read(0) == PRISEC_OK);
}

static void answer_slowly(uint8_t request, uint32_t before, uint32_t after) {
    CHECK(next_request() == request);
    pass(before);
    size_t length = agreement();
    pass(after);
    CHECK(answer(length) == PRISEC_OK);
}

static void a_link_that_is_always_slow_is_asked_only_twice_more(bool writing) {
    restart_proven(PRISEC_EVENTS);
    for (uint8_t answers = 0; answers < 3; answers++) {
        CHECK((writing ? write() : read(0)) == PRISEC_WAIT);
        answer_slowly(answers ? PRISEC_RENEW : writing ? PRISEC_WRITE : PRISEC_READ, 3, 3);
    }
    for (uint8_t counter = 0; counter < 8; counter += 2) {
        CHECK((writing ? write() : read(counter)) == PRISEC_OK && !next_request());
        pass(30);
        CHECK((writing ? write() : read(counter + 1U)) == PRISEC_OK);
        answer_slowly(PRISEC_RENEW, 3, 3);
    }
}

static void a_slow_renewal_keeps_a_writers_better_estimate(void) {
    restart_proven(PRISEC_EVENTS);
    CHECK(write() == PRISEC_WAIT && granted(PRISEC_WRITE));
    pass(30);
    CHECK(seconds_written() == 1030);
    answer_slowly(PRISEC_RENEW, 0, 20);
    CHECK(seconds_written() == 1050 && !next_request());

    /* The device's clock ran slow, and then fast, by more than the round trip explains. */
    pass(10);
    CHECK(seconds_written() == 1060);
    terms.age += 100;
    answer_slowly(PRISEC_RENEW, 10, 10);
    CHECK(seconds_written() == 1170);
    pass(10);
    CHECK(seconds_written() == 1180);
    terms.age -= 100;
    answer_slowly(PRISEC_RENEW, 10, 10);
    CHECK(seconds_written() == 1120);
}

static void a_slow_renewal_keeps_a_readers_better_estimate(void) {
    restart_proven(PRISEC_EVENTS);
    CHECK(fetch_and_read(0) == PRISEC_OK);
    pass(30);
    CHECK(read(1) == PRISEC_OK);
    answer_slowly(PRISEC_RENEW, 20, 0);
    CHECK(read(2) == PRISEC_OK && !next_request());
    CHECK(read_aged(3, 56) == PRISEC_TOO_OLD && read_aged(3, 55) == PRISEC_OK);
}

/* Otherwise a broker could hide the lost time by delaying an answer, and an old command would pass. */
static void an_estimate_does_not_outlast_lost_time(void) {
    restart_proven(PRISEC_COMMANDS);
    prisec_use_persistent_session(&device);
    for (uint8_t answers = 0; answers < 6; answers++) {
        if (answers == 3) {
            prisec_end_leases(&device);
            terms.age += 30;
            terms.seconds += 30;
        }
        CHECK(read(0) == PRISEC_WAIT);
        answer_slowly(answers ? PRISEC_RENEW : PRISEC_READ, 0, 40);
    }
    CHECK(read_aged(0, 66) == PRISEC_TOO_OLD && read_aged(0, 65) == PRISEC_OK);
}

static void a_renewal_without_the_age_or_the_lease_ends_a_proven_key(void) {
    restart_proven(PRISEC_EVENTS);
    CHECK(write() == PRISEC_WAIT && granted(PRISEC_WRITE));
    pass(30);
    CHECK(write() == PRISEC_OK && next_request() == PRISEC_RENEW && answer(agreement() - 2) == PRISEC_OK);
    CHECK(write() == PRISEC_WAIT && granted(PRISEC_WRITE));
    pass(30);
    terms.lease = 0;
    CHECK(write() == PRISEC_OK && granted(PRISEC_RENEW) && write() == PRISEC_WAIT && next_request() == PRISEC_WRITE);
}

static void nothing_live_is_from_before_the_first_subscription(uint32_t lease, int32_t tolerance) {
    restart_proven(PRISEC_STATE_KIND);
    terms.lease = lease;
    subscribe();
    pass(100);
    prisec_reconnected(&device);
    subscribe();
    CHECK(read_aged(0, 101 + tolerance) == PRISEC_TOO_OLD && read_aged(0, 100 + tolerance) == PRISEC_OK);
    sent.retained = true;
    CHECK(read_aged(1, 900) == PRISEC_OK);
    terms.will = true;
    CHECK(read_aged(2, 900) == PRISEC_OK);
}

static void a_persistent_session_takes_what_was_queued(void) {
    restart_proven(PRISEC_EVENTS);
    prisec_use_persistent_session(&device);
    subscribe();
    CHECK(read_aged(0, 900) == PRISEC_OK);
    restart_proven(PRISEC_EVENTS);
    CHECK(read_aged(0, 900) == PRISEC_TOO_OLD);
}

/* The grant's lease is the rest of the key's life, and a renewal tells the channel's. */
static void a_command_is_no_older_than_its_channels_lease(void) {
    restart_proven(PRISEC_COMMANDS);
    prisec_use_persistent_session(&device);
    terms.lease = 900;
    terms.seconds -= 5;
    CHECK(fetch_and_read(0) == PRISEC_OK);
    terms.lease = 200;
    pass(1);
    terms.seconds--;
    CHECK(read(1) == PRISEC_WAIT && granted(PRISEC_RENEW) && read(1) == PRISEC_OK);
    CHECK(read_aged(2, 208) == PRISEC_TOO_OLD && read_aged(2, 207) == PRISEC_OK);
}

static void start_with_a_retained_value(void) {
    restart_proven(PRISEC_STATE_KIND);
    sent.retained = true;
    CHECK(read_aged(5, 100) == PRISEC_OK);
}

static void under_one_key_the_counter_orders_retained_values(void) {
    start_with_a_retained_value();
    CHECK(read_aged(5, 100) == PRISEC_OK && read_aged(4, 100) == PRISEC_TOO_OLD && read_aged(6, 500) == PRISEC_OK);
    terms.will = true;
    CHECK(read_aged(0, 900) == PRISEC_OK);
    terms.will = false;
    CHECK(read_aged(6, 500) == PRISEC_TOO_OLD && read_aged(7, 0) == PRISEC_OK && read_aged(7, 0) == PRISEC_OK);

    /* The same id for a key that was made later. */
    pass(1);
    CHECK(hint(300) == PRISEC_OK && refused(PRISEC_RENEW, PRISEC_DENIED));
    terms.made_later = terms.reissues = 1;
    CHECK(read_aged(0, 0) == PRISEC_OK);
}

static void between_keys_the_time_orders_retained_values(void) {
    start_with_a_retained_value();
    use_key(301);
    CHECK(read_aged(0, 107) == PRISEC_TOO_OLD && read_aged(0, 106) == PRISEC_OK);
    /* Steps back within the tolerance do not add up. */
    use_key(302);
    CHECK(read_aged(0, 108) == PRISEC_TOO_OLD);
    sent.topic = "a/c";
    CHECK(read_aged(0, 108) == PRISEC_OK);
}

/* A second passes first, so the age is as it was before the call. */
static prisec_status read_under(uint32_t id, uint32_t counter, int32_t age) {
    use_key(id);
    return read_aged(counter, age + 1);
}

static void a_replaced_value_stays_out_when_two_keys_wrote_at_once(void) {
    start_with_a_retained_value();
    CHECK(read_under(301, 0, 100) == PRISEC_OK);
    pass(10000);
    CHECK(read_under(300, 5, 10101) == PRISEC_TOO_OLD && read_under(300, 4, 10102) == PRISEC_TOO_OLD);
    CHECK(read_under(301, 0, 10103) == PRISEC_OK);
    terms.will = true;
    CHECK(read_under(301, 1, 10104) == PRISEC_OK);
    terms.will = false;
    CHECK(read_under(300, 5, 10105) == PRISEC_TOO_OLD && read_under(301, 0, 10106) == PRISEC_TOO_OLD);
    CHECK(read_under(300, 6, 0) == PRISEC_OK);
}

/* Their values arrive 100 seconds late, and the second writer's count is 3 seconds behind. */
static void two_writers_take_turns_on_a_topic(void) {
    start_with_a_retained_value();
    for (uint32_t counter = 6; counter < 9; counter++) {
        CHECK(read_under(301, counter, 103) == PRISEC_OK && read_under(300, counter - 1, 100) == PRISEC_TOO_OLD);
        CHECK(read_under(300, counter, 100) == PRISEC_OK && read_under(301, counter, 103) == PRISEC_TOO_OLD);
    }
    /* A higher counter does not excuse a value from before the other writer's. */
    CHECK(read_under(301, 9, 120) == PRISEC_TOO_OLD && read_under(300, 8, 102) == PRISEC_OK);
}

static void the_key_that_wrote_longest_ago_loses_its_counter(void) {
    const uint32_t kept = sizeof(void *) == 2 ? 2 : 4;
    start_with_a_retained_value();
    for (uint32_t id = 301; id <= 300 + kept; id++) {
        CHECK(read_under(id, 5, 0) == PRISEC_OK);
    }
    for (uint32_t id = 301; id < 300 + kept; id++) {
        CHECK(read_under(id, 5, 0) == PRISEC_TOO_OLD);
    }
    CHECK(read_under(300, 5, 100) == PRISEC_TOO_OLD && read_under(300, 5, 0) == PRISEC_OK);
}

static void a_time_in_the_future_counts_as_now(void) {
    start_with_a_retained_value();
    CHECK(read_aged(6, -1000000) == PRISEC_OK);
    use_key(301);
    CHECK(read_aged(0, 7) == PRISEC_TOO_OLD && read_aged(0, 0) == PRISEC_OK);
}

static void wills_are_ordered_among_themselves(void) {
    start_with_a_retained_value();
    terms.will = true;
    CHECK(read_aged(1, 500) == PRISEC_OK && read_aged(1, 500) == PRISEC_OK && read_aged(0, 506) == PRISEC_TOO_OLD);
    CHECK(read_aged(0, 505) == PRISEC_OK && read_aged(9, 0) == PRISEC_OK);
    terms.will = false;
    CHECK(read_aged(6, 50) == PRISEC_OK);
}

static void the_topic_that_was_used_longest_ago_loses_its_mark(void) {
    char topic[] = "a/A";
    restart_proven(PRISEC_STATE_KIND);
    sent.topic = topic;
    sent.retained = true;
    for (; topic[2] < 'A' + PRISEC_TOPIC_MARKS; topic[2]++) {
        CHECK(read_aged(5, 0) == PRISEC_OK);
    }
    topic[2] = 'A';
    CHECK(read_aged(4, 0) == PRISEC_TOO_OLD && read_aged(5, 0) == PRISEC_OK);
    topic[2] = 'z';
    CHECK(read_aged(5, 0) == PRISEC_OK);
    for (topic[2] = 'A' + PRISEC_TOPIC_MARKS - 1; topic[2] > 'B'; topic[2]--) {
        CHECK(read_aged(4, 0) == PRISEC_TOO_OLD);
    }
    topic[2] = 'A';
    CHECK(read_aged(4, 0) == PRISEC_TOO_OLD);
    topic[2] = 'B';
    CHECK(read_aged(4, 0) == PRISEC_OK);
}

/* The device's clock stands still, or steps back, while 500 seconds pass and the writer takes a new key. */
static void lose_time(bool stepping_back) {
    if (stepping_back) {
        now -= 1000;
    } else {
        prisec_end_leases(&device);
    }
    terms.id.low++;
    terms.made_later += terms.age + 500 - 800;
    terms.age = 800;
}

static void time_that_the_device_lost_is_learnt_from_the_gateway(bool stepping_back) {
    start_with_a_retained_value();
    lose_time(stepping_back);
    CHECK(read_aged(0, 606) == PRISEC_TOO_OLD && read_aged(0, 605) == PRISEC_OK);
    sent.retained = false;
    CHECK(read_aged(1, 506) == PRISEC_TOO_OLD && read_aged(1, 505) == PRISEC_OK);
}

static void slow_answers_tell_lost_time_too(void) {
    restart_proven(PRISEC_STATE_KIND);
    sent.retained = true;
    for (uint8_t answers = 0; answers < 3; answers++) {
        CHECK(read(5) == PRISEC_WAIT);
        answer_slowly(answers ? PRISEC_RENEW : PRISEC_READ, 0, 10);
    }
    CHECK(read_aged(5, 100) == PRISEC_OK);
    lose_time(false);
    CHECK(read_aged(0, 606) == PRISEC_TOO_OLD && read_aged(0, 605) == PRISEC_OK);
}

static void time_lost_before_subscribing_does_not_count(void) {
    restart_proven(PRISEC_EVENTS);
    CHECK(write() == PRISEC_WAIT && granted(PRISEC_WRITE));
    lose_time(false);
    subscribe();
    CHECK(read_aged(0, 6) == PRISEC_TOO_OLD);
}

static void time_lost_before_the_first_date_does_not_count(void) {
    restart_proven(PRISEC_EVENTS);
    terms.made_later = 1000000000UL;
    subscribe();
    lose_time(false);
    CHECK(read_aged(0, 6) == PRISEC_TOO_OLD);
}

static void a_gateways_wall_clock_moves_nothing_else(void) {
    start_with_a_retained_value();
    use_key(301);
    terms.made_later = 5000;
    CHECK(read_aged(0, 107) == PRISEC_TOO_OLD);
}

int main(void) {
    a_writer_counts_from_the_last_answer();
    a_reader_counts_from_its_request();
    a_slow_answer_is_asked_for_again();
    a_link_that_is_always_slow_is_asked_only_twice_more(true);
    a_link_that_is_always_slow_is_asked_only_twice_more(false);
    a_slow_renewal_keeps_a_writers_better_estimate();
    a_slow_renewal_keeps_a_readers_better_estimate();
    an_estimate_does_not_outlast_lost_time();
    a_renewal_without_the_age_or_the_lease_ends_a_proven_key();
    nothing_live_is_from_before_the_first_subscription(60, 5);
    nothing_live_is_from_before_the_first_subscription(3600, 41);
    a_persistent_session_takes_what_was_queued();
    a_command_is_no_older_than_its_channels_lease();
    under_one_key_the_counter_orders_retained_values();
    between_keys_the_time_orders_retained_values();
    a_replaced_value_stays_out_when_two_keys_wrote_at_once();
    two_writers_take_turns_on_a_topic();
    the_key_that_wrote_longest_ago_loses_its_counter();
    a_time_in_the_future_counts_as_now();
    wills_are_ordered_among_themselves();
    the_topic_that_was_used_longest_ago_loses_its_mark();
    time_that_the_device_lost_is_learnt_from_the_gateway(false);
    time_that_the_device_lost_is_learnt_from_the_gateway(true);
    slow_answers_tell_lost_time_too();
    time_lost_before_subscribing_does_not_count();
    time_lost_before_the_first_date_does_not_count();
    a_gateways_wall_clock_moves_nothing_else();
    puts("passed");
    return 0;
}
