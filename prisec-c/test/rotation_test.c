/* A reader whose writers keep changing their keys, as they do each time that they restart. */
#define KEYS 3
#include "device.h"

#define ROTATIONS 20U

/* A scope stands for a writer here. Each of these has the topic "a/b". */
static const char *const scopes[] = {"a/+", "a/b", "a/#", "+/b"};
enum { QUIET, BUSY };
static bool retained;

static prisec_status read(uint8_t writer, uint32_t id, uint32_t counter) {
    prisec_message sent = {"a/b", up_key, 1, retained}, got;
    terms.scope = scopes[writer];
    terms.id.low = id;
    now++;
    prisec_status status;
    for (uint8_t waits = 0; waits < 3; waits++) {
        size_t length = seal_message(bytes, &terms, counter, &sent);
        if ((status = prisec_open(&device, &got, NULL, "a/b", bytes, length, now)) != PRISEC_WAIT) {
            break;
        }
        CHECK(next_request() && answer(agreement()) == PRISEC_OK);
    }
    return status;
}

static void rotate(uint8_t kind, bool quiet_speaks_first) {
    restart(kind);
    terms.lease = 3600;
    CHECK(!quiet_speaks_first || read(QUIET, 100, 0) == PRISEC_OK);
    for (uint32_t id = 200; id < 200 + ROTATIONS; id++) {
        CHECK(read(BUSY, id, 0) == PRISEC_OK);
    }
}

static void no_old_key_lets_its_message_in_again(void) {
    for (uint32_t id = 200; id < 200 + ROTATIONS; id++) {
        prisec_status status = read(BUSY, id, 0);
        CHECK(status == PRISEC_TOO_OLD || status == PRISEC_DUPLICATE);
    }
}

static void a_busy_writer_does_not_silence_a_quiet_one(uint8_t kind, bool quiet_speaks_first) {
    rotate(kind, quiet_speaks_first);
    CHECK(read(QUIET, 100, 1) == PRISEC_OK);
    no_old_key_lets_its_message_in_again();
    CHECK(read(QUIET, 100, 2) == PRISEC_OK && read(BUSY, 199 + ROTATIONS, 1) == PRISEC_OK);
}

static void old_keys_stay_shut_when_their_writer_is_pushed_out(void) {
    rotate(PRISEC_EVENTS, false);
    for (uint8_t writer = 0; writer < 4; writer++) {
        CHECK(writer == BUSY || read(writer, 50U + writer, 0) != PRISEC_WAIT);
    }
    no_old_key_lets_its_message_in_again();
}

static void keys_that_opened_only_retained_messages_keep_earlier_ones_shut(void) {
    restart(PRISEC_STATE_KIND);
    terms.lease = 3600;
    CHECK(read(BUSY, 200, 0) == PRISEC_OK);
    retained = true;
    for (uint32_t id = 201; id < 210; id++) {
        CHECK(read(BUSY, id, 0) == PRISEC_OK);
    }
    retained = false;
    for (uint32_t id = 100; id < 100 + ROTATIONS; id++) {
        CHECK(read(QUIET, id, 0) != PRISEC_WAIT);
    }
    CHECK(read(BUSY, 200, 0) == PRISEC_TOO_OLD);
}

/* Four writers share three places, in any order, while keys are revoked and given back. */
static void nothing_opens_twice(void) {
    uint16_t opened = 0;
    for (uint8_t life = 0; life < 20; life++) {
        uint8_t seen[32] = {0};
        restart(life % 2 ? PRISEC_EVENTS : PRISEC_COMMANDS);
        terms.lease = 3600;
        for (uint8_t step = 0; step < 100; step++) {
            uint8_t key = (uint8_t)(next_random() % (step / 4U + 6)), counter = (uint8_t)(next_random() % 8);
            uint8_t writer = (uint8_t)(key * key % 7 % (life / 2 % 4 + 1));
            if (read(writer, key + 1U, counter) == PRISEC_OK) {
                CHECK(!(seen[key] >> counter & 1));
                seen[key] |= (uint8_t)(1 << counter);
                opened++;
            }
            if (next_random() % 16 == 0) {
                now++;
                CHECK(hint(key + 1U) == PRISEC_OK && refused(PRISEC_RENEW, PRISEC_DENIED));
            }
        }
    }
    CHECK(opened > 200);
}

int main(void) {
    for (uint8_t kind = PRISEC_COMMANDS; kind <= PRISEC_STATE_KIND; kind++) {
        a_busy_writer_does_not_silence_a_quiet_one(kind, true);
        a_busy_writer_does_not_silence_a_quiet_one(kind, false);
    }
    old_keys_stay_shut_when_their_writer_is_pushed_out();
    keys_that_opened_only_retained_messages_keep_earlier_ones_shut();
    nothing_opens_twice();
    puts("passed");
    return 0;
}
