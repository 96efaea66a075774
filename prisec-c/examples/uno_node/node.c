/* A send-only node for a bare ATmega328P at 16 MHz, such as an Arduino UNO.
 *
 * Every 5 seconds it seals a reading of 16 bytes, and writes the frame's length and the frame to the serial port at
 * 9600 baud, where a LoRa modem would be. Save the gateway's header as credentials.h. */
#include "credentials.h"

#include <avr/eeprom.h>
#include <avr/interrupt.h>
#include <avr/sleep.h>
#include <string.h>

#define READING_BYTES 16
#define SECONDS_BETWEEN 5

/* Fixed addresses, so that a new build finds the old count. */
static void *place_of(uint8_t slot) {
    return (void *)(slot * PRISEC_SLOT_BYTES);
}

static bool load(uint8_t slot, uint8_t *bytes) {
    eeprom_read_block(bytes, place_of(slot), PRISEC_SLOT_BYTES);
    return true;
}

static bool store(uint8_t slot, const uint8_t *bytes) {
    eeprom_write_block(bytes, place_of(slot), PRISEC_SLOT_BYTES);
    return true;
}

static prisec_link state;
static const prisec_device device = {&prisec_issued, load, store, &state, sizeof state, NULL, NULL};

/* The timer only wakes the chip. */
EMPTY_INTERRUPT(TIMER1_COMPA_vect)

static void start_hardware(void) {
    UBRR0 = F_CPU / 16 / 9600 - 1;
    UCSR0B = _BV(TXEN0);
    OCR1A = F_CPU / 1024 - 1;
    TCCR1B = _BV(WGM12) | _BV(CS12) | _BV(CS10);
    TIMSK1 = _BV(OCIE1A);
    sleep_enable();
    sei();
}

static void send_byte(uint8_t byte) {
    loop_until_bit_is_set(UCSR0A, UDRE0);
    UDR0 = byte;
}

int main(void) {
    uint8_t bytes[READING_BYTES + PRISEC_PLAIN_OVERHEAD];
    prisec_frame frame = {bytes, sizeof bytes, 0};
    start_hardware();
    prisec_status status = prisec_start(&device);
    for (uint8_t number = 0; status == PRISEC_OK; number++) {
        memset(bytes, number, READING_BYTES); /* a sensor's reading would go here */
        status = prisec_report(&device, &frame, bytes, READING_BYTES);
        send_byte((uint8_t)frame.length);
        for (uint8_t i = 0; i < (uint8_t)frame.length; i++) {
            send_byte(bytes[i]);
        }
        for (uint8_t second = 0; second < SECONDS_BETWEEN; second++) {
            sleep_cpu();
        }
    }
    return status;
}
