/* A writer and reader for Linux: it opens what arrives under a filter, and seals each payload again on a topic.
 *
 *   echo HOST PORT FILTER TOPIC
 *
 * Save the gateway's header as credentials.h. The boot counter is two files in the working directory. */
#define _POSIX_C_SOURCE 200809L

#include "credentials.h"
#include "mqtt.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define WAITING_MESSAGES 16
#define SECONDS_TO_ANSWER 5

static const char *const slot_files[] = {"boot-counter.0", "boot-counter.1"};

static bool load(uint8_t slot, uint8_t *bytes) {
    memset(bytes, 0, PRISEC_SLOT_BYTES);
    int file = open(slot_files[slot], O_RDONLY);
    if (file < 0) {
        return errno == ENOENT;
    }
    bool done = read(file, bytes, PRISEC_SLOT_BYTES) >= 0;
    return close(file) == 0 && done;
}

static bool flush_and_close(int file) {
    bool done = fsync(file) == 0;
    return close(file) == 0 && done;
}

static bool store(uint8_t slot, const uint8_t *bytes) {
    int file = open(slot_files[slot], O_WRONLY | O_CREAT, 0600);
    bool written = write(file, bytes, PRISEC_SLOT_BYTES) == PRISEC_SLOT_BYTES;
    return flush_and_close(file) && written && flush_and_close(open(".", O_RDONLY));
}

static uint32_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_BOOTTIME, &time);
    return (uint32_t)time.tv_sec;
}

static PRISEC_STATE(8) state;
static prisec_cache cache;
static const prisec_device device = {&prisec_issued, load, store, &state, sizeof state, &cache, NULL};

static mqtt_message line[WAITING_MESSAGES];
static size_t first, waiting;

static uint8_t bytes[sizeof line[0].payload + PRISEC_MAX_OVERHEAD];
static prisec_frame frame = {bytes, sizeof bytes, 0};

static void say(const char *what, prisec_status status) {
    fprintf(stderr, "%s: %s\n", what, prisec_status_name(status));
}

static void say_who_wrote(const char *writer) {
    prisec_details details = prisec_last_opened(&device);
    if (details.writer_proven) {
        fprintf(stderr, "open: proven to be from %s, sealed at %lu\n", writer, (unsigned long)details.sealed_at);
    } else {
        fprintf(stderr, "open: under a plain key of %s\n", writer);
    }
}

/* Returns false while the message must wait for the gateway, to open it or to seal its echo. */
static bool echo(mqtt_message *arrived, const char *topic) {
    static prisec_message message;
    static bool opened;
    prisec_status status = PRISEC_OK;
    if (!opened) {
        const char *writer;
        status = prisec_open(&device, &message, &writer, arrived->topic, arrived->payload, arrived->length, now());
        if (status == PRISEC_OK) {
            say_who_wrote(writer);
        }
    }
    opened = status == PRISEC_OK;
    if (opened) {
        message.topic = topic;
        message.retained = false;
        status = prisec_seal(&device, &frame, &message, now());
    }
    if (status == PRISEC_WAIT) {
        return false;
    }
    if (status == PRISEC_OK) {
        mqtt_publish(topic, frame.bytes, frame.length);
    }
    say(opened ? "seal" : "open", status);
    opened = false;
    return true;
}

/* When to ask for leave to subscribe; never, once the gateway has answered. */
static uint32_t listen_at;

static void take(mqtt_message *arrived, const char *filter) {
    if (strcmp(arrived->topic, PRISEC_DOWN_TOPIC) != 0) {
        /* An empty payload only clears a retained message. */
        if (arrived->length && waiting < WAITING_MESSAGES) {
            line[(first + waiting++) % WAITING_MESSAGES] = *arrived;
        } else if (arrived->length) {
            fprintf(stderr, "missed: a message on %s, since too many wait for a key\n", arrived->topic);
        }
        return;
    }
    bool hint = arrived->length && arrived->payload[0] == 0xB4;
    prisec_status status = prisec_receive(&device, arrived->payload, arrived->length, now());
    if (status == PRISEC_LISTENING) {
        mqtt_subscribe(filter);
    }
    if (status == PRISEC_RIGHTS_CHANGED) {
        listen_at = 0;
    } else if (status == PRISEC_LISTENING || (status >= PRISEC_DENIED && status <= PRISEC_NO_SUITE)) {
        listen_at = UINT32_MAX;
    }
    say(hint ? "hint" : "reply", status);
}

int main(int argc, char **argv) {
    if (argc != 5) {
        fputs("usage: echo HOST PORT FILTER TOPIC\n", stderr);
        return 2;
    }
    const char *filter = argv[3], *topic = argv[4];
    prisec_status status = prisec_start(&device);
    if (status != PRISEC_OK) {
        say("start", status);
        return 1;
    }
    mqtt_connect(argv[1], argv[2], PRISEC_DEVICE_ID, PRISEC_MQTT_PASSWORD);
    mqtt_subscribe(PRISEC_DOWN_TOPIC);

    for (;;) {
        if (now() >= listen_at && prisec_listen(&device, &frame, filter) == PRISEC_OK) {
            mqtt_publish(PRISEC_UP_TOPIC, frame.bytes, frame.length);
            listen_at = now() + SECONDS_TO_ANSWER;
        }
        for (; waiting && echo(&line[first], topic); waiting--) {
            first = (first + 1) % WAITING_MESSAGES;
        }
        while (prisec_poll(&device, &frame, PRISEC_BATTERY_UNKNOWN, now()) == PRISEC_OK) {
            mqtt_publish(PRISEC_UP_TOPIC, frame.bytes, frame.length);
        }
        mqtt_message arrived;
        if (mqtt_receive(&arrived)) {
            take(&arrived, filter);
        }
    }
}
