/* The boot counter, and reports. */
#include "peer.h"

static const uint8_t key[16] = {1};
static const prisec_credentials credentials = {&prisec_speck128_128_ccm_8, 16383, key, key};
static prisec_link state;

/* The power fails once so many more bytes are written, and leaves junk in the next. Negative: never. */
static int bytes_until_cut = -1;
static bool stores_are_lost, loads_fail;

static bool load(uint8_t slot, uint8_t *bytes) {
    return load_slot(slot, bytes) && !(loads_fail && slot == 1);
}

static bool store(uint8_t slot, const uint8_t *bytes) {
    for (uint8_t i = 0; i < PRISEC_SLOT_BYTES && !stores_are_lost; i++) {
        if (bytes_until_cut-- == 0) {
            slots[slot][i] = (uint8_t)next_random();
            if (next_random() % 2) {
                memset(slots[slot] + i, 0xFF, (size_t)(PRISEC_SLOT_BYTES - i)); /* as flash is, after its erasing */
            }
            return false;
        }
        slots[slot][i] = bytes[i];
    }
    return true;
}

static const prisec_device device = {&credentials, load, store, &state, sizeof state, NULL, NULL};
static uint8_t bytes[32];
static prisec_frame frame = {bytes, sizeof bytes, 0};

static void set_count(uint32_t count) {
    prisec_put_be32(slots[0], count);
    prisec_put_be32(slots[0] + 4, ~count);
    memcpy(slots[1], slots[0], PRISEC_SLOT_BYTES);
}

static void expect_no_start(void) {
    CHECK(prisec_start(&device) == PRISEC_STORAGE_FAILED);
    CHECK(prisec_report(&device, &frame, key, 1) == PRISEC_NOT_STARTED && frame.length == 0);
}

static void no_run_repeats_whenever_the_power_fails(void) {
    for (int life = 0; life < 40; life++) {
        uint32_t last = 0;
        memset(slots, life % 2 ? 0xFF : 0x00, sizeof slots);
        for (int boot = 0; boot < 30; boot++) {
            int cut = bytes_until_cut = (int)(next_random() % 24);
            if (cut < 16) {
                expect_no_start();
                continue;
            }
            CHECK(prisec_start(&device) == PRISEC_OK && state.run > last);
            last = state.run;
            if (boot % 3 == 0) {
                slots[next_random() % 2][next_random() % PRISEC_SLOT_BYTES] ^= 0x10;
            }
        }
    }
    bytes_until_cut = -1;
}

static void storage_that_cannot_be_trusted_stops_the_device(void) {
    set_count(5);
    stores_are_lost = true;
    expect_no_start();
    stores_are_lost = false;
    loads_fail = true;
    expect_no_start();
    loads_fail = false;

    slots[0][0] ^= 1;
    slots[1][7] ^= 1;
    expect_no_start();
    set_count(UINT32_MAX);
    expect_no_start();
}

static prisec_link report_16_bytes(void) {
    prisec_link header;
    memset(bytes, 'r', 16);
    CHECK(prisec_report(&device, &frame, bytes, 16) == PRISEC_OK);
    CHECK(open_request(bytes, frame.length, &credentials, &header) == 17);
    CHECK(memcmp(bytes, "\5rrrrrrrrrrrrrrrr", 17) == 0);
    return header;
}

static void a_report_of_16_bytes_stays_within_32(void) {
    set_count(16381);
    CHECK(prisec_start(&device) == PRISEC_OK);
    state.sequence = 16382;
    prisec_link last = report_16_bytes();
    CHECK(frame.length == 32 && last.run == 16382 && last.sequence == 16383);
    prisec_link next = report_16_bytes();
    CHECK(next.run == 16383 && next.sequence == 1);
}

static void a_report_that_does_not_fit_is_refused(void) {
    CHECK(prisec_report(&device, &frame, key, 18) == PRISEC_TOO_LARGE && frame.length == 0);
    CHECK(prisec_report(&device, &frame, key, SIZE_MAX) == PRISEC_TOO_LARGE);
    CHECK(prisec_report(&device, &(prisec_frame){bytes, 3, 0}, NULL, 0) == PRISEC_TOO_LARGE);
    CHECK(prisec_report(&device, &frame, NULL, 0) == PRISEC_OK && frame.length == 15);
}

static void a_node_that_only_sends_cannot_write(void) {
    CHECK(prisec_seal(&device, &frame, &(prisec_message){"a", key, 1, false}, 0) == PRISEC_NOT_STARTED);
    CHECK(prisec_poll(&device, &frame, 0, 0) == PRISEC_NOT_STARTED);
    CHECK(prisec_receive(&device, bytes, 1, 0) == PRISEC_NOT_STARTED);
    prisec_end_leases(&device);
    prisec_stop(&device);
    CHECK(prisec_report(&device, &frame, key, 1) == PRISEC_NOT_STARTED);
}

int main(void) {
    no_run_repeats_whenever_the_power_fails();
    storage_that_cannot_be_trusted_stops_the_device();
    a_report_of_16_bytes_stays_within_32();
    a_report_that_does_not_fit_is_refused();
    a_node_that_only_sends_cannot_write();
    puts("passed");
    return 0;
}
