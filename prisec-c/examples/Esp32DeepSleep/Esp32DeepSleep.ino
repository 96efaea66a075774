// An ESP32 that wakes every minute, publishes a reading over MQTT and goes back into deep sleep. Its key and its
// counters stay in RTC memory, so waking writes nothing to flash.
// It needs the PubSubClient library. Save the gateway's header beside this sketch, as credentials.h.
//
// This sketch has not been built with the ESP32's toolchain, nor run.
#include <Preferences.h>
#include <PubSubClient.h>
#include <WiFi.h>
#include <prisec.h>
#include <time.h>

#include "credentials.h"

const char *const WIFI_NAME = "your network";
const char *const WIFI_PASSWORD = "its password";
const char *const GATEWAY = "gateway.example";
const char *const TOPIC = "home/" PRISEC_DEVICE_ID "/temperature";
const uint32_t SLEEP_SECONDS = 60;
const uint32_t AWAKE_MILLIS = 20000;
const size_t LONGEST_FRAME = 64 + PRISEC_MAX_OVERHEAD;

Preferences flash;
const char *const SLOTS[] = {"boot0", "boot1"};

bool load(uint8_t slot, uint8_t *bytes) {
    memset(bytes, 0, PRISEC_SLOT_BYTES);
    return !flash.isKey(SLOTS[slot]) || flash.getBytes(SLOTS[slot], bytes, PRISEC_SLOT_BYTES) == PRISEC_SLOT_BYTES;
}

bool store(uint8_t slot, const uint8_t *bytes) {
    return flash.putBytes(SLOTS[slot], bytes, PRISEC_SLOT_BYTES) == PRISEC_SLOT_BYTES;
}

typedef PRISEC_STATE(1) State;
RTC_DATA_ATTR State state;
const prisec_device device = {&prisec_issued, load, store, &state, sizeof state, NULL, NULL};

WiFiClient network;
PubSubClient mqtt(network);

// The RTC keeps this clock running through deep sleep.
uint32_t now() {
    return (uint32_t)time(NULL);
}

void onLink(char *, uint8_t *bytes, unsigned length) {
    prisec_receive(&device, bytes, length, now());
}

bool connectToGateway() {
    WiFi.begin(WIFI_NAME, WIFI_PASSWORD);
    while (WiFi.status() != WL_CONNECTED && millis() < AWAKE_MILLIS) {
        delay(50);
    }
    mqtt.setServer(GATEWAY, 1883).setCallback(onLink);
    mqtt.setBufferSize(LONGEST_FRAME + 128); // with room for MQTT's header and the topic
    return mqtt.connect(PRISEC_DEVICE_ID, PRISEC_DEVICE_ID, PRISEC_MQTT_PASSWORD) &&
           mqtt.subscribe(PRISEC_DOWN_TOPIC, 1);
}

prisec_status publishReading() {
    String reading(temperatureRead(), 1);
    const prisec_message message = {TOPIC, (const uint8_t *)reading.c_str(), reading.length(), false};
    uint8_t bytes[LONGEST_FRAME];
    prisec_frame frame = {bytes, sizeof bytes, 0};

    prisec_reconnected(&device);
    prisec_status status;
    while ((status = prisec_seal(&device, &frame, &message, now())) == PRISEC_WAIT && millis() < AWAKE_MILLIS) {
        while (prisec_poll(&device, &frame, PRISEC_BATTERY_UNKNOWN, now()) == PRISEC_OK) {
            mqtt.publish(PRISEC_UP_TOPIC, frame.bytes, frame.length);
        }
        mqtt.loop();
        delay(10);
    }
    if (status == PRISEC_OK) {
        mqtt.publish(TOPIC, frame.bytes, frame.length);
    }
    return status;
}

void setup() {
    Serial.begin(115200);
    // Only deep sleep leaves the state whole.
    if (esp_reset_reason() != ESP_RST_DEEPSLEEP) {
        if (!flash.begin("prisec") || prisec_start(&device) != PRISEC_OK) {
            Serial.println("The boot counter cannot be kept.");
            return;
        }
    }
    if (connectToGateway()) {
        Serial.println(prisec_status_name(publishReading()));
        mqtt.disconnect();
        delay(100); // lets the last packets leave
    }
    esp_deep_sleep(SLEEP_SECONDS * 1000000ULL);
}

void loop() {}
