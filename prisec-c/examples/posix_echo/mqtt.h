/* Just enough of MQTT 3.1.1 for the example: one connection, QoS 0, no keep-alive. Any failure ends the program. */
#ifndef MQTT_H
#define MQTT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    char topic[256];
    uint8_t payload[2048];
    size_t length;
} mqtt_message;

void mqtt_connect(const char *host, const char *port, const char *user, const char *password);
void mqtt_subscribe(const char *filter);
void mqtt_publish(const char *topic, const uint8_t *payload, size_t length);

/* Waits up to a second for a packet. False unless that is a message, and one that fits. */
bool mqtt_receive(mqtt_message *message);

#endif
