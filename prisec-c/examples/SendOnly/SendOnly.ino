// A send-only node for an Arduino UNO. Every 5 seconds it seals eight analogue readings, and writes the frame's
// length and the frame to the serial port, where a LoRa modem would be.
// Save the gateway's header beside this sketch, as credentials.h.
#include <EEPROM.h>
#include <prisec.h>

#include "credentials.h"

bool load(uint8_t slot, uint8_t *bytes) {
    for (uint8_t i = 0; i < PRISEC_SLOT_BYTES; i++) {
        bytes[i] = EEPROM.read(slot * PRISEC_SLOT_BYTES + i);
    }
    return true;
}

bool store(uint8_t slot, const uint8_t *bytes) {
    for (uint8_t i = 0; i < PRISEC_SLOT_BYTES; i++) {
        EEPROM.update(slot * PRISEC_SLOT_BYTES + i, bytes[i]);
    }
    return true;
}

prisec_link state;
const prisec_device device = {&prisec_issued, load, store, &state, sizeof state, NULL, NULL};

void setup() {
    Serial.begin(9600);
    // The light stays on if the boot counter cannot be kept. Nothing is sent then.
    pinMode(LED_BUILTIN, OUTPUT);
    digitalWrite(LED_BUILTIN, prisec_start(&device) != PRISEC_OK);
}

void loop() {
    uint16_t readings[8];
    for (uint16_t &reading : readings) {
        reading = analogRead(A0);
    }

    uint8_t bytes[sizeof readings + PRISEC_PLAIN_OVERHEAD];
    prisec_frame frame = {bytes, sizeof bytes, 0};
    if (prisec_report(&device, &frame, (const uint8_t *)readings, sizeof readings) == PRISEC_OK) {
        Serial.write((uint8_t)frame.length);
        Serial.write(frame.bytes, frame.length);
    }
    delay(5000);
}
