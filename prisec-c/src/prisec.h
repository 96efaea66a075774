/* PRISEC for microcontrollers: seals and opens payloads, and gets their keys from a gateway.
 *
 * The library has no heap, clock, random source or network. The firmware describes itself in a
 * prisec_device, calls prisec_start once after each reset, and moves the frames.
 *
 *   a node that only sends   prisec_report
 *   a writer or a reader     prisec_seal and prisec_open, with prisec_poll and prisec_receive
 *
 * Calls on one device must not overlap. `now` is in seconds, from any clock that runs through sleep;
 * if it steps back, leases end early. Topics and filters are UTF-8 with a closing NUL.
 *
 * SPDX-License-Identifier: Apache-2.0 */
#ifndef PRISEC_H
#define PRISEC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One byte on an 8-bit chip, where that saves code. */
#ifdef __AVR__
#define PRISEC_ENUM enum __attribute__((packed))
#else
#define PRISEC_ENUM enum
#endif

typedef PRISEC_ENUM{
    PRISEC_OK = 0,

    /* The gateway's refusals. */
    PRISEC_DENIED = 1, PRISEC_NO_CHANNEL = 2,
    PRISEC_NO_SUITE = 3, /* no suite of this firmware will do: add one to prisec_device.suites */
    PRISEC_UNKNOWN_KEY = 4, PRISEC_REVOKED = 5, PRISEC_BEFORE_JOIN = 6, PRISEC_BUSY = 7,
    PRISEC_MALFORMED = 8, /* also: a frame that is cut short or wrongly encoded */
    PRISEC_NEEDS_PROOF = 9,
    PRISEC_BAD_PROOF = 10, /* the message is not from its key's writer, or is not of its key's form */

    /* Not failures. */
    PRISEC_WAIT = 32,      /* a key, a lease or a CHECK is needed: run the link, then repeat the call */
    PRISEC_IDLE,           /* there is nothing to send */
    PRISEC_LISTENING,      /* the gateway agreed to prisec_listen: subscribe now */
    PRISEC_RIGHTS_CHANGED, /* repeat a prisec_listen that was refused */

    /* A frame or a message is rejected. */
    PRISEC_NOT_SEALED = 64, PRISEC_UNSUPPORTED_VERSION, PRISEC_BAD_TAG,
    PRISEC_WRONG_TOPIC,                                      /* the topic is outside the key's scope */
    PRISEC_DUPLICATE, PRISEC_TOO_OLD, PRISEC_NOT_RETAINABLE, /* only a state channel takes retained messages */
    PRISEC_UNEXPECTED, /* a reply that nothing awaits, such as a late or a repeated one */

    /* The firmware has something to fix. */
    PRISEC_NOT_STARTED = 96, /* call prisec_start; to write or read, with a PRISEC_STATE */
    PRISEC_STORAGE_FAILED,   /* the boot counter is damaged, or could not be read or written */
    PRISEC_TOO_LARGE,        /* for the frame's capacity or the state's room for a CHECK, or over PRISEC_MAX_PAYLOAD */
    PRISEC_BAD_TOPIC,        /* it is empty, or has a wildcard where none may be */
    PRISEC_NAME_TOO_LONG,    /* raise PRISEC_NAME_BYTES */
    PRISEC_ENGINE_FAILED     /* the AES engine reported a fault, or gave a wrong answer */
} prisec_status;

/* The status's name, such as "BAD_TAG". On AVR the names take some 400 bytes of RAM once this is used. */
const char *prisec_status_name(prisec_status status);

/* ---- Suites. Only those that the firmware names are linked. ---- */

typedef struct prisec_suite prisec_suite;

extern const prisec_suite prisec_aes_128_gcm, prisec_aes_192_gcm, prisec_aes_256_gcm;
extern const prisec_suite prisec_aes_128_ccm_8, prisec_aes_192_ccm_8, prisec_aes_256_ccm_8;
extern const prisec_suite prisec_speck128_128_gcm, prisec_speck128_192_gcm, prisec_speck128_256_gcm;
extern const prisec_suite prisec_speck128_128_ccm_8, prisec_speck128_192_ccm_8, prisec_speck128_256_ccm_8;
extern const prisec_suite prisec_chacha20_poly1305, prisec_ascon_aead128, prisec_acorn_128;

/* ---- A chip's AES engine ---- */

/* Define PRISEC_AES_ENGINE for the whole build, and provide these three. The AES suites then use them, and the
 * library's own AES is left out. If one returns false, the library's call returns PRISEC_ENGINE_FAILED and gives out
 * nothing. */
#ifdef PRISEC_AES_ENGINE

/* Takes the engine, and loads a key of 16, 24 or 32 bytes, which may lie at any address. */
bool prisec_aes_engine_begin(const uint8_t *key, size_t key_bytes);

/* Encrypts one block under that key. The two are apart, in RAM, and aligned as a uint32_t is. */
bool prisec_aes_engine_encrypt(uint8_t out[16], const uint8_t in[16]);

/* Clears the key, and frees the engine. It follows each `begin` that returned true, before the library returns. */
void prisec_aes_engine_end(void);

#endif

/* ---- Sizes ---- */

#define PRISEC_MAX_PAYLOAD 65535U /* but a gateway takes a report only in a frame of up to 4,096 bytes */

/* The most that a report or a plain message adds to its payload. */
#define PRISEC_PLAIN_OVERHEAD 40U

/* The most that WRITE or LISTEN adds to its topic. It also holds any READ or RENEW. */
#define PRISEC_REQUEST_OVERHEAD 45U

/* The most that any frame adds to its payload or its topic, with 16 proof tags and a signature. It also holds any
 * CHECK. A smaller buffer will do for messages if the device's profile gives its size as maxFrameBytes. */
#define PRISEC_MAX_OVERHEAD 372U

/* The longest reply that the library can use. */
#define PRISEC_MAX_REPLY (PRISEC_NAME_BYTES + 164U)

/* The boot counter's place in EEPROM or flash: two slots, which should not share an erase page. */
#define PRISEC_SLOT_BYTES 8U

#define PRISEC_BATTERY_UNKNOWN 255U

/* Room in each key for its scope and its writer's id, with two NULs. Change it for the whole build. */
#ifndef PRISEC_NAME_BYTES
#ifdef __AVR__
#define PRISEC_NAME_BYTES 48
#else
#define PRISEC_NAME_BYTES 160
#endif
#endif

/* For how many topics a reader remembers the newest retained message and will. Change it for the whole build. */
#ifndef PRISEC_TOPIC_MARKS
#ifdef __AVR__
#define PRISEC_TOPIC_MARKS 2
#else
#define PRISEC_TOPIC_MARKS 16
#endif
#endif

/* Define PRISEC_NO_SHA256 for the whole build to leave SHA-256 out. A message that needs it for its proof, from about
 * 210 bytes of topic and payload together, is then PRISEC_TOO_LARGE. */

/* What is known about a message besides its content. */
typedef struct {
    uint32_t sealed_at; /* in seconds since 1970; 0 for a plain message, which has no date */
    bool writer_proven; /* if false, any holder of the key may have sealed it */
    bool will;          /* a plain will cannot be told from a retained message */
} prisec_details;

/* ---- Memory that the firmware provides. Its fields are private, and may change. ---- */

/* The whole state of a node that only sends. */
typedef struct {
    uint32_t run, sequence;
} prisec_link;

typedef struct {
    uint32_t sequence;
    uint8_t role, flags, tries, age, refusal, id[10];
} prisec_call;

typedef struct {
    uint32_t counter;
    uint8_t number[8], check, kind, in_use;
} prisec_trace;

typedef struct {
    prisec_call call;
    uint16_t lease;
#if defined(__AVR__) && PRISEC_NAME_BYTES <= 128
    uint8_t check_length;
#else
    uint16_t check_length;
#endif
    uint8_t idle, slow_answers;
    prisec_trace trace;
    uint32_t window, made, born;
    uint16_t half_lease, channel_lease;
    uint8_t suite, retired, form, slots, slot;
    bool covers;
    uint8_t material[32], proof_key[32];
    char names[PRISEC_NAME_BYTES];
#if !defined(__AVR__) && PRISEC_NAME_BYTES < 240
    uint8_t room_for_any_check[240 - PRISEC_NAME_BYTES];
#endif
} prisec_key;

typedef struct {
    uint32_t key, counter;
} prisec_value_mark;

typedef struct {
    uint32_t topic, retained_at, will_at;
    prisec_value_mark values[sizeof(void *) == 2 ? 2 : 4];
} prisec_topic_mark;

typedef struct {
    prisec_link link;
    uint32_t now, listen_sequence, clock, epoch, subscribed_at;
    bool time_lost;
    prisec_details opened;
    uint8_t untraced[2][8];
    prisec_trace traces[sizeof(void *) == 2 ? 2 : 8];
    prisec_topic_mark topic_marks[PRISEC_TOPIC_MARKS];
    prisec_call fetch;
} prisec_session;

/* The type of a writer's or a reader's whole state. It needs a key for each scope that it writes, one
 * for each writer and scope that it reads, and one more if it reads. It holds no pointer, so it can sit in
 * sleep memory. Never restore it from a copy: nonces would repeat. */
#define PRISEC_STATE(key_count)                                                                                        \
    struct {                                                                                                           \
        prisec_session session;                                                                                        \
        prisec_key keys[key_count];                                                                                    \
    }

typedef struct {
    uint32_t has_hash_key, hash_key[4], round_keys[120];
} prisec_expanded_key;

/* Keeps the last key of AES or SPECK expanded. It starts as zeros, and need not survive sleep. */
typedef struct {
    const uint8_t *key;
#ifdef __AVR__
    bool has_hash_key;
    uint8_t hash_key[16], round_keys[272];
#else
    prisec_expanded_key expanded;
#endif
} prisec_cache;

/* ---- The device ---- */

/* The header that the gateway writes defines one of these, named prisec_issued. */
typedef struct {
    const prisec_suite *suite;
    uint32_t number;
    const uint8_t *up_key, *down_key;
} prisec_credentials;

typedef struct {
    const prisec_credentials *credentials;

    /* Read and write slot 0 or 1 of the boot counter, and return false on failure. A slot that was never
     * written reads as all 0xFF or all 0x00. `store` returns only once the bytes would survive a power cut. */
    bool (*load)(uint8_t slot, uint8_t bytes[PRISEC_SLOT_BYTES]);
    bool (*store)(uint8_t slot, const uint8_t bytes[PRISEC_SLOT_BYTES]);

    /* A PRISEC_STATE, or a prisec_link for a node that only sends, and its sizeof. */
    void *state;
    size_t state_bytes;

    /* May be NULL, which saves its RAM and makes AES and SPECK slower. */
    prisec_cache *cache;

    /* Suites for messages besides the link's own, with NULL after the last. May be NULL. The library tells the gateway
     * of them all, and the gateway chooses among them. */
    const prisec_suite *const *suites;
} prisec_device;

/* Where a frame is written. A call sets `length`, to 0 unless it returns PRISEC_OK. */
typedef struct {
    uint8_t *bytes;
    size_t capacity;
    size_t length;
} prisec_frame;

typedef struct {
    const char *topic;
    const uint8_t *payload;
    size_t length;
    bool retained;
} prisec_message;

/* Firmware and library that disagree on the size of the state, or on PRISEC_AES_ENGINE, fail to link. */
#ifdef PRISEC_AES_ENGINE
#define PRISEC_JOIN_(names, marks) prisec_start_with_aes_engine_and_name_bytes_##names##_and_topic_marks_##marks
#else
#define PRISEC_JOIN_(names, marks) prisec_start_with_name_bytes_##names##_and_topic_marks_##marks
#endif
#define PRISEC_JOIN(names, marks) PRISEC_JOIN_(names, marks)
#define prisec_start PRISEC_JOIN(PRISEC_NAME_BYTES, PRISEC_TOPIC_MARKS)

/* Forgets every key, and counts a boot. Call it after each reset, but not on waking with the state intact.
 * If it fails, nothing can be sealed. */
prisec_status prisec_start(const prisec_device *device);

/* Wipes the state and the cache. */
void prisec_stop(const prisec_device *device);

/* ---- A node that only sends ---- */

/* Seals a payload for the gateway to publish on the device's reportTopic. To retry, send the same bytes.
 * The payload may lie anywhere in the frame's own buffer. With a prisec_link for its state, a device
 * counts a boot after 16,383 reports, which keeps its frames short. */
prisec_status prisec_report(const prisec_device *device, prisec_frame *frame, const uint8_t *payload, size_t length);

/* ---- Writing and reading ---- */

/* Seals a message, to be published on its topic. To retry, send the same bytes. The payload may lie in
 * the frame's own buffer, and the topic may not. A refusal stands for a minute, or until rights change. */
prisec_status prisec_seal(const prisec_device *device, prisec_frame *frame, const prisec_message *message,
                          uint32_t now);

/* The same for an MQTT will, which needs a state channel. `retained` is ignored. */
prisec_status prisec_seal_will(const prisec_device *device, prisec_frame *frame, const prisec_message *message,
                               uint32_t now);

/* Opens, in place, the bytes that arrived on a topic. With PRISEC_OK, `message` points into them, and
 * `writer`, unless NULL, gets an id that lasts until the next call on this device. With PRISEC_WAIT
 * they are untouched: keep them, and later messages behind them. Otherwise no plaintext is left. */
prisec_status prisec_open(const prisec_device *device, prisec_message *message, const char **writer, const char *topic,
                          uint8_t *bytes, size_t length, uint32_t now);

/* About the message that the latest prisec_open opened. All zeros if that call opened none. */
prisec_details prisec_last_opened(const prisec_device *device);

/* Says that the broker queues messages for this device while it is off. Without this, a proven message from before the
 * device first subscribed is PRISEC_TOO_OLD, unless it is retained or a will. Call it after each prisec_start. */
void prisec_use_persistent_session(const prisec_device *device);

/* ---- The link ---- */

/* Writes the next request or retry that is due, to be sent to the gateway. Call it for as long as it
 * returns PRISEC_OK: after sealing, opening and receiving, and every second or so while waiting. */
prisec_status prisec_poll(const prisec_device *device, prisec_frame *request, uint8_t battery_percent, uint32_t now);

/* Writes a request for leave to subscribe. prisec_receive returns the answer to the latest one; if none
 * comes, call this again. */
prisec_status prisec_listen(const prisec_device *device, prisec_frame *request, const char *filter);

/* Takes a reply or a hint from the gateway, and wipes a reply's content. The answer to prisec_listen is
 * PRISEC_LISTENING or a refusal. A refused key is PRISEC_OK here, and the next seal or open gives the reason. */
prisec_status prisec_receive(const prisec_device *device, uint8_t *bytes, size_t length, uint32_t now);

/* Hints may have been missed: each key is renewed before its next use, unless the gateway is silent. */
void prisec_reconnected(const prisec_device *device);

/* For waking when the clock did not count the sleep: no key is used again until it is renewed. */
void prisec_end_leases(const prisec_device *device);

#ifdef __cplusplus
}
#endif

#endif
