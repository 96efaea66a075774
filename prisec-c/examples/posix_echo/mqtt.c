#define _POSIX_C_SOURCE 200809L

#include "mqtt.h"

#include <netdb.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { CONNECT = 0x10, CONNACK = 0x20, PUBLISH = 0x30, SUBSCRIBE = 0x82, SUBACK = 0x90 };

static int connection = -1;

/* The body of the packet that is being sent or has been received. */
static uint8_t body[4096];
static size_t body_length;

static void require(bool holds, const char *otherwise) {
    if (!holds) {
        fprintf(stderr, "mqtt: %s\n", otherwise);
        exit(1);
    }
}

static void add(const void *bytes, size_t length) {
    require(length <= sizeof body - body_length, "a packet is too long");
    memcpy(body + body_length, bytes, length);
    body_length += length;
}

static void add_text(const char *text) {
    size_t length = strlen(text);
    add((uint8_t[]){(uint8_t)(length >> 8), (uint8_t)length}, 2);
    add(text, length);
}

static void send_packet(uint8_t type) {
    uint8_t packet[3 + sizeof body] = {type, (uint8_t)body_length, (uint8_t)(body_length >> 7)};
    size_t header = body_length < 128 ? 2 : 3;
    packet[1] |= header == 3 ? 0x80 : 0;
    memcpy(packet + header, body, body_length);
    size_t length = header + body_length;
    require(send(connection, packet, length, MSG_NOSIGNAL) == (ssize_t)length, "the connection is lost");
}

static void read_exactly(uint8_t *bytes, size_t length) {
    require(!length || recv(connection, bytes, length, MSG_WAITALL) == (ssize_t)length, "the connection is lost");
}

/* Returns the packet's type, or 0 for one that is too long to keep. */
static uint8_t receive_packet(void) {
    uint8_t type, byte = 0x80;
    read_exactly(&type, 1);
    body_length = 0;
    for (int shift = 0; byte & 0x80; shift += 7) {
        require(shift < 28, "a packet's length is malformed");
        read_exactly(&byte, 1);
        body_length |= (size_t)(byte & 0x7F) << shift;
    }
    for (; body_length > sizeof body; body_length -= sizeof body) {
        read_exactly(body, sizeof body);
        type = 0;
    }
    read_exactly(body, body_length);
    return type & 0xF0;
}

void mqtt_connect(const char *host, const char *port, const char *user, const char *password) {
    struct addrinfo *addresses, wanted = {.ai_socktype = SOCK_STREAM};
    require(getaddrinfo(host, port, &wanted, &addresses) == 0, "the host or the port is unknown");
    for (const struct addrinfo *address = addresses; address && connection < 0; address = address->ai_next) {
        connection = socket(address->ai_family, SOCK_STREAM, 0);
        if (connection >= 0 && connect(connection, address->ai_addr, address->ai_addrlen) != 0) {
            close(connection);
            connection = -1;
        }
    }
    freeaddrinfo(addresses);
    require(connection >= 0, "nothing answers there");

    body_length = 0;
    add_text("MQTT");
    add((uint8_t[]){4, 0xC2, 0, 0}, 4); /* 3.1.1, a login and a clean session */
    add_text(user);                     /* as the client id too */
    add_text(user);
    add_text(password);
    send_packet(CONNECT);
    require(receive_packet() == CONNACK && body_length == 2 && body[1] == 0, "the login was refused");
}

void mqtt_subscribe(const char *filter) {
    static uint8_t number;
    number = (uint8_t)(number % 255 + 1);
    body_length = 0;
    add((uint8_t[]){0, number}, 2);
    add_text(filter);
    add((uint8_t[]){0}, 1);
    send_packet(SUBSCRIBE);
}

void mqtt_publish(const char *topic, const uint8_t *payload, size_t length) {
    body_length = 0;
    add_text(topic);
    add(payload, length);
    send_packet(PUBLISH);
}

bool mqtt_receive(mqtt_message *message) {
    if (poll(&(struct pollfd){connection, POLLIN, 0}, 1, 1000) <= 0) {
        return false;
    }
    uint8_t type = receive_packet();
    if (type == SUBACK && body_length == 3) {
        fprintf(stderr, "mqtt: subscription %d %s\n", body[1], body[2] == 0 ? "made" : "refused");
    }
    if (type != PUBLISH || body_length < 2) {
        return false;
    }
    size_t topic = (size_t)body[0] << 8 | body[1];
    if (topic >= sizeof message->topic || 2 + topic > body_length ||
        body_length - 2 - topic > sizeof message->payload) {
        fputs("missed: a message whose topic or payload is too long for this program\n", stderr);
        return false;
    }
    memcpy(message->topic, body + 2, topic);
    message->topic[topic] = 0;
    message->length = body_length - 2 - topic;
    memcpy(message->payload, body + 2 + topic, message->length);
    return true;
}
