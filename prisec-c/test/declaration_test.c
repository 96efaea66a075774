/* The suites that a device declares, and the room that they take. */
#include "../src/protocol/keys.h"
#include "device.h"

/* Ascon has the id 23, so its set takes the most bytes. */
static const prisec_credentials longest = {&prisec_ascon_aead128, UINT32_MAX, up_key, down_key};

static prisec_device having(const prisec_suite *const *suites) {
    prisec_device other = device;
    other.credentials = &longest;
    other.suites = suites;
    restart(PRISEC_EVENTS);
    return other;
}

static bool listens_with(const prisec_device *other, const char *set) {
    return prisec_listen(other, &frame, "a") == PRISEC_OK && open_request(bytes, frame.length, &longest, &asked) == 9 &&
           memcmp(bytes + 4, set, 4) == 0 && bytes[8] == 1;
}

static void the_links_suite_and_each_listed_one_count_once(void) {
    static const prisec_suite *const repeated[] = {&prisec_aes_128_ccm_8, &prisec_ascon_aead128, &prisec_aes_128_ccm_8,
                                                   NULL};
    prisec_device other = having(NULL);
    CHECK(listens_with(&other, "\200\200\200\2"));
    other = having(repeated);
    CHECK(listens_with(&other, "\200\200\204\2"));
}

static void the_longest_request_keeps_within_its_overhead(void) {
    const prisec_device other = having(NULL);
    state.session.link = (prisec_link){UINT32_MAX, UINT32_MAX - 1};
    CHECK(prisec_seal(&other, &frame, &(prisec_message){"b", bytes, 20000, false}, now) == PRISEC_WAIT);
    /* The byte that is left over is for the length of a topic of 128 bytes or more. */
    CHECK(prisec_poll(&other, &frame, 80, now) == PRISEC_OK && frame.length == 1 + PRISEC_REQUEST_OVERHEAD - 1);
}

static void no_request_is_written_past_a_small_frame(void) {
    const prisec_device other = having(NULL);
    for (uint8_t capacity = 0; capacity < 24; capacity++) {
        prisec_frame small = {bytes, capacity, 0};
        prisec_call *fetch = &state.session.fetch;
        *fetch = (prisec_call){.role = PRISEC_FETCHING, .flags = PRISEC_DUE, .age = PRISEC_AGES_AGO};
        memcpy(fetch->id, "\377\377\377\377\377\377\377\377\377\1", sizeof fetch->id);
        bytes[capacity] = 0x55;
        CHECK(prisec_poll(&other, &small, 80, now) == PRISEC_TOO_LARGE);
        CHECK(prisec_listen(&other, &small, "a/b/c") == PRISEC_TOO_LARGE && bytes[capacity] == 0x55);
    }
}

int main(void) {
    the_links_suite_and_each_listed_one_count_once();
    the_longest_request_keeps_within_its_overhead();
    no_request_is_written_past_a_small_frame();
    puts("passed");
    return 0;
}
