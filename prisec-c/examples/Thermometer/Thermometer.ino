// A thermometer on an Arduino UNO, with a TMP36 on A0, that publishes a sealed reading every minute.
// A modem on the serial port keeps its MQTT connection. To use an MQTT library instead, replace mqttPublish and mqttLoop.
// Give the device's profile "maxFrameBytes: 160", so that the gateway keeps each message's proof within the buffer.
// Save the gateway's header beside this sketch, as credentials.h.
#include <EEPROM.h>
#include <prisec.h>

#include "credentials.h"

const char *const TOPIC = "home/" PRISEC_DEVICE_ID "/temperature";
const uint32_t PERIOD_SECONDS = 60;
const uint32_t TIMEOUT_SECONDS = 20;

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

PRISEC_STATE(1) state;
const prisec_device device = {&prisec_issued, load, store, &state, sizeof state, NULL, NULL};

uint32_t now() {
    return millis() / 1000;
}

void onDownTopic(uint8_t *bytes, size_t length) {
    prisec_receive(&device, bytes, length, now());
}

// The modem takes a line with the topic, then the payload's length, then the payload.
void mqttPublish(const char *topic, const uint8_t *bytes, size_t length) {
    Serial.println(topic);
    Serial.write((uint8_t)length);
    Serial.write(bytes, length);
}

// The modem subscribes to PRISEC_DOWN_TOPIC, and sends each payload after its length.
void mqttLoop() {
    uint8_t bytes[255];
    int length = Serial.read();
    if (length > 0) {
        onDownTopic(bytes, Serial.readBytes(bytes, length));
    }
}

prisec_status publishReading(const String &reading) {
    const prisec_message message = {TOPIC, (const uint8_t *)reading.c_str(), reading.length(), false};
    uint8_t bytes[160];
    prisec_frame frame = {bytes, sizeof bytes, 0};

    const uint32_t started = now();
    prisec_status status;
    do {
        mqttLoop();
        status = prisec_seal(&device, &frame, &message, now());
        if (status == PRISEC_OK) {
            mqttPublish(TOPIC, frame.bytes, frame.length);
        }
        while (prisec_poll(&device, &frame, PRISEC_BATTERY_UNKNOWN, now()) == PRISEC_OK) {
            mqttPublish(PRISEC_UP_TOPIC, frame.bytes, frame.length);
        }
    } while (status == PRISEC_WAIT && now() - started < TIMEOUT_SECONDS);
    return status;
}

void setup() {
    Serial.begin(9600);
    pinMode(LED_BUILTIN, OUTPUT);
    // If this fails, so does every prisec_seal, which turns the light on.
    prisec_start(&device);
}

void loop() {
    const uint32_t started = now();
    String celsius(analogRead(A0) * 500.0 / 1024 - 50, 1);
    digitalWrite(LED_BUILTIN, publishReading(celsius) != PRISEC_OK);
    while (now() - started < PERIOD_SECONDS) {
        mqttLoop();
    }
}
