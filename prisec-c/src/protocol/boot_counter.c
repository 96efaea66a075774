/* The boot counter, which is the run in every request's nonce.
 *
 * Each of two slots holds the count, big-endian, and its complement. A boot writes both, the staler one first, and uses
 * the count only once it has read both back. So neither a power cut nor one damaged slot brings a used count back. */
#include "link.h"

#define COUNT_BYTES 4

enum { UNREADABLE, DAMAGED, BLANK, COUNTED };

/* Leaves a count of 0 unless the slot holds one. */
static uint8_t read_slot(const prisec_device *device, uint8_t slot, uint8_t *bytes) {
    if (!device->load(slot, bytes)) {
        return UNREADABLE;
    }
    uint8_t opposite = 0xFF, any = 0x00, all = 0xFF;
    for (const uint8_t *byte = bytes; byte != bytes + COUNT_BYTES; byte++) {
        opposite &= byte[0] ^ byte[COUNT_BYTES];
        any |= byte[0] | byte[COUNT_BYTES];
        all &= byte[0] & byte[COUNT_BYTES];
    }
    if (opposite == 0xFF) {
        return COUNTED;
    }
    prisec_wipe(bytes, COUNT_BYTES);
    return any == 0x00 || all == 0xFF ? BLANK : DAMAGED;
}

prisec_status prisec_next_run(const prisec_device *device) {
    prisec_link *link = device->state;
    prisec_wipe(link, sizeof *link);

    uint8_t first[PRISEC_SLOT_BYTES], count[PRISEC_SLOT_BYTES];
    uint8_t first_is = read_slot(device, 0, first), second_is = read_slot(device, 1, count);
    /* The very first write goes to slot 0, so with no count anywhere slot 1 must still be blank. */
    if (first_is == UNREADABLE || second_is == UNREADABLE || (second_is == DAMAGED && first_is != COUNTED)) {
        return PRISEC_STORAGE_FAILED;
    }
    uint8_t slot = memcmp(first, count, COUNT_BYTES) > 0;
    uint32_t run = prisec_get_be32(slot ? first : count);
    if (run == UINT32_MAX) {
        return PRISEC_STORAGE_FAILED;
    }
    prisec_put_be32(count, ++run);
    prisec_put_be32(count + COUNT_BYTES, ~run);
    for (uint8_t left = 2; left; left--, slot ^= 1) {
        if (!device->store(slot, count) || !device->load(slot, first) || memcmp(first, count, sizeof count)) {
            return PRISEC_STORAGE_FAILED;
        }
    }
    link->run = run;
    return PRISEC_OK;
}
