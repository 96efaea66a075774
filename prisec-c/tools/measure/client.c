/* The writer and reader that is measured: it listens, opens messages and seals readings.
 * The simulator's ports stand in for a radio and a clock. */
#include "client.h"
#include "credentials.h"

#include <avr/eeprom.h>

static bool load(uint8_t slot, uint8_t *bytes) {
    eeprom_read_block(bytes, (void *)(slot * PRISEC_SLOT_BYTES), PRISEC_SLOT_BYTES);
    return true;
}

static bool store(uint8_t slot, const uint8_t *bytes) {
    eeprom_write_block(bytes, (void *)(slot * PRISEC_SLOT_BYTES), PRISEC_SLOT_BYTES);
    return true;
}

static PRISEC_STATE(2) state;
static prisec_cache cache;
static const prisec_device device = {&prisec_issued, load, store, &state, sizeof state, CACHED ? &cache : NULL, NULL};

static uint8_t bytes[FRAME_BYTES];
static prisec_frame frame = {bytes, sizeof bytes, 0};

static void transmit(void) {
    for (size_t i = 0; i < frame.length; i++) {
        GPIOR2 = bytes[i];
    }
}

/* Nothing calls main, so it need not save registers. */
__attribute__((OS_main)) int main(void) {
    uint16_t now = 0;
    prisec_start(&device);
    for (uint8_t event = GPIOR1; !GPIOR0; event = GPIOR1) {
        size_t length = GPIOR1;
        length |= (size_t)GPIOR1 << 8;
        if (length > sizeof bytes) {
            return 1;
        }
        for (size_t i = 0; i < length; i++) {
            bytes[i] = GPIOR1;
        }
        prisec_message message = {OWN_TOPIC, bytes, length, false};
        frame.length = 0;
        now++;
        if (event == LINK_FRAME) {
            prisec_receive(&device, bytes, length, now);
        } else if (event == RECONNECTED) {
            prisec_reconnected(&device);
            prisec_listen(&device, &frame, TOPIC);
        } else if (event == READING) {
            prisec_seal(&device, &frame, &message, now);
        } else if (prisec_open(&device, &message, NULL, TOPIC, bytes, length, now) == PRISEC_OK) {
            PORTB = message.payload[0];
        }
        do {
            transmit();
        } while (prisec_poll(&device, &frame, PRISEC_BATTERY_UNKNOWN, now) == PRISEC_OK);
    }
    return 0;
}
