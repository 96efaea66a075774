/* Sealing messages. */
#include "envelope.h"

/* With payloads below 2^16 bytes, this keeps a key within the protocol's 2^36. */
#define REKEY_AFTER_MESSAGES (1UL << 20)

static prisec_status ask_to_write(const prisec_device *device, const prisec_message *message) {
    size_t length = prisec_match("#", message->topic);
    if (!length) {
        return PRISEC_BAD_TOPIC;
    }
    if (length >= PRISEC_NAME_BYTES) {
        return PRISEC_NAME_TOO_LONG;
    }
    prisec_key *key = prisec_make_room(device, NULL);
    key->call.role = PRISEC_ASKING;
    key->trace.counter = (uint32_t)message->length;
    memcpy(key->names, message->topic, length);
    return prisec_outcome(&key->call);
}

/* No renewal extends a command key. */
static bool is_spent(const prisec_key *key) {
    if (key->trace.kind == PRISEC_COMMANDS && !key->lease) {
        return true;
    }
    return key->trace.counter >= REKEY_AFTER_MESSAGES;
}

static prisec_status seal_under_key(prisec_envelope *envelope, prisec_frame *frame, const prisec_message *message) {
    prisec_key *key = envelope->key;
    if (envelope->delivery != PRISEC_AS_LIVE && key->trace.kind != PRISEC_STATE_KIND) {
        return PRISEC_NOT_RETAINABLE;
    }
    if (!prisec_is_ready(key)) {
        return PRISEC_WAIT;
    }
    if (!(envelope->job.suite = prisec_suite_of(envelope->device, key->suite))) {
        return PRISEC_NO_SUITE;
    }
    envelope->topic = message->topic;
    envelope->counter = key->trace.counter++;
    if (key->form != PRISEC_PLAIN) {
        envelope->seconds = ((const prisec_session *)envelope->device->state)->clock - key->born;
    }
    envelope->job.length = message->length;
    uint8_t header = prisec_describe(envelope);
    prisec_status status = prisec_seal_into(&envelope->job, frame, message->payload, header, header, key->slots);
    if (status == PRISEC_OK && key->slots && (status = prisec_prove(envelope)) != PRISEC_OK) {
        frame->length = 0;
    }
    return status;
}

static prisec_status seal(const prisec_device *device, prisec_frame *frame, const prisec_message *message, uint32_t now,
                          prisec_delivery delivery) {
    frame->length = 0;
    if (!prisec_enter(device, now)) {
        return PRISEC_NOT_STARTED;
    }
    prisec_envelope envelope;
    envelope.device = device;
    envelope.delivery = delivery;
    PRISEC_FOR_EACH_KEY(key, device) {
        if ((key->call.role != PRISEC_WRITER && key->call.role != PRISEC_ASKING) ||
            !(envelope.topic_length = prisec_match(key->names, message->topic))) {
            continue;
        }
        if (key->call.role == PRISEC_ASKING) {
            return prisec_outcome(&key->call);
        }
        if (!is_spent(key)) {
            envelope.key = key;
            return seal_under_key(&envelope, frame, message);
        }
        prisec_forget(device, key);
    }
    return ask_to_write(device, message);
}

prisec_status prisec_seal(const prisec_device *device, prisec_frame *frame, const prisec_message *message,
                          uint32_t now) {
    return seal(device, frame, message, now, message->retained ? PRISEC_AS_RETAINED : PRISEC_AS_LIVE);
}

prisec_status prisec_seal_will(const prisec_device *device, prisec_frame *frame, const prisec_message *message,
                               uint32_t now) {
    return seal(device, frame, message, now, PRISEC_AS_WILL);
}
