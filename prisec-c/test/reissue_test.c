/* A gateway whose database went back in time, and so issues a key id a second time. */
#include "device.h"

static prisec_message sent = {"a/b", up_key, 1, false};

static prisec_status read(uint32_t counter) {
    prisec_message got;
    return prisec_open(&device, &got, NULL, "a/b", bytes, seal_message(bytes, &terms, counter, &sent), now);
}

static void start_reading(void) {
    restart(PRISEC_EVENTS);
    CHECK(read(5) == PRISEC_WAIT && granted(PRISEC_READ) && read(5) == PRISEC_OK);
    now++;
}

static void a_reader_takes_the_new_key_from_its_first_counter_and_no_replay_under_the_old(void) {
    start_reading();
    terms.reissues = 1;
    CHECK(read(0) == PRISEC_BAD_TAG && refused(PRISEC_RENEW, PRISEC_DENIED));
    now++;
    CHECK(read(1) == PRISEC_WAIT && granted(PRISEC_READ) && read(1) == PRISEC_OK && read(1) == PRISEC_DUPLICATE);

    terms.reissues = 0;
    now++;
    CHECK(read(5) == PRISEC_BAD_TAG && refused(PRISEC_RENEW, PRISEC_DENIED));
    now++;
    CHECK(read(5) == PRISEC_WAIT && granted(PRISEC_READ) && read(5) == PRISEC_DUPLICATE);
}

static void forged_messages_cost_one_renewal_a_second_and_no_true_message(void) {
    start_reading();
    uint8_t renewals = 0;
    for (uint8_t counter = 6; counter < 50; counter++) {
        terms.reissues = 1;
        CHECK(read(counter) == PRISEC_BAD_TAG);
        terms.reissues = 0;
        CHECK(read(counter) == PRISEC_OK);
        renewals = (uint8_t)(renewals + granted(PRISEC_RENEW));
    }
    CHECK(renewals == 1);
}

static void a_writer_drops_a_key_whose_id_is_granted_anew(void) {
    restart(PRISEC_EVENTS);
    CHECK(prisec_seal(&device, &frame, &sent, now) == PRISEC_WAIT && granted(PRISEC_WRITE));
    CHECK(read(0) == PRISEC_WAIT && granted(PRISEC_READ) && prisec_seal(&device, &frame, &sent, now) == PRISEC_OK);

    restart(PRISEC_EVENTS);
    CHECK(prisec_seal(&device, &frame, &sent, now) == PRISEC_WAIT && granted(PRISEC_WRITE));
    terms.reissues = 1;
    CHECK(read(0) == PRISEC_WAIT && granted(PRISEC_READ) && read(0) == PRISEC_OK);
    CHECK(prisec_seal(&device, &frame, &sent, now) == PRISEC_WAIT && next_request() == PRISEC_WRITE);
}

int main(void) {
    a_reader_takes_the_new_key_from_its_first_counter_and_no_replay_under_the_old();
    forged_messages_cost_one_renewal_a_second_and_no_true_message();
    a_writer_drops_a_key_whose_id_is_granted_anew();
    puts("passed");
    return 0;
}
