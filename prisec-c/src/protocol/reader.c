/* Opening messages. */
#include "clock.h"
#include "envelope.h"

/* One key is fetched at a time, and takes a place only once it is granted. So made-up ids push out nothing. */
static prisec_status fetch(prisec_call *call, const uint8_t *id) {
    call->role = PRISEC_FETCHING;
    if (!(call->flags & PRISEC_DUE) && !prisec_same_id(call->id, id)) {
        prisec_copy_id(call->id, id);
        call->refusal = 0;
    }
    return prisec_outcome(call);
}

static prisec_key *key_to_read(const prisec_device *device, const uint8_t *id) {
    PRISEC_FOR_EACH_KEY(key, device) {
        if (key->call.role == PRISEC_READER && prisec_same_id(key->call.id, id)) {
            return key;
        }
    }
    return NULL;
}

/* The message may be under a newer key with the same id, and the gateway then refuses to renew this one. Anyone can
 * cause that renewal, but only once a second, and the key is not held back for it. */
static PRISEC_NOINLINE prisec_status suspect(prisec_key *key, prisec_status status) {
    key->call.flags |= PRISEC_DUE;
    return status;
}

/* Parses the frame, finds its key, and checks its scope and its form. Leaves the job around the ciphertext. */
static PRISEC_NOINLINE prisec_status unpack(prisec_envelope *envelope, uint8_t *bytes, size_t length) {
    /* cppcheck-suppress ctuuninitvar ; the caller has set the device and the topic */
    const prisec_device *device = envelope->device;
    prisec_reader in;
    prisec_begin_reading(&in, bytes, length);
    uint8_t first = prisec_get_byte(&in), delivery = (uint8_t)(first - PRISEC_PROVEN_MESSAGE);
    bool proven = delivery <= PRISEC_AS_WILL;
    if (!proven && (delivery = (uint8_t)(first - PRISEC_MESSAGE)) > PRISEC_AS_RETAINED) {
        return prisec_foreign(first);
    }
    envelope->delivery = (prisec_delivery)delivery;
    const uint8_t *id = prisec_get_id(&in);
    envelope->counter = prisec_get_var(&in);
    if (proven) {
        envelope->seconds = prisec_get_var(&in);
    }
    if (!in.at || in.left < PRISEC_SHORTEST_TAG) {
        return PRISEC_MALFORMED;
    }

    prisec_key *key = envelope->key = key_to_read(device, id);
    if (!key) {
        return fetch(&((prisec_session *)device->state)->fetch, id);
    }
    if (!prisec_is_ready(key)) {
        return PRISEC_WAIT;
    }
    if (!(envelope->topic_length = prisec_match(key->names, envelope->topic))) {
        return suspect(key, PRISEC_WRONG_TOPIC);
    }
    if (key->form == PRISEC_PLAIN ? proven : !proven) {
        return suspect(key, PRISEC_BAD_PROOF);
    }
    const prisec_suite *suite = envelope->job.suite = prisec_suite_of(device, key->suite);
    if (!suite) {
        return PRISEC_NO_SUITE;
    }
    size_t proof = (size_t)key->slots * suite->tag_bytes;
    if (key->form == PRISEC_SIGNED) {
        proof += PRISEC_SIGNATURE_BYTES;
    }
    if (in.left < proof) {
        proof = in.left;
    }
    in.left -= proof;
    prisec_status status = prisec_needs_channel_lease(envelope) ? PRISEC_WAIT : prisec_take_rest(&envelope->job, &in);
    return status == PRISEC_OK ? status : suspect(key, status);
}

/* Numbers have one form only, so describing the message writes the header that arrived. */
static bool turn_over(prisec_envelope *envelope, bool opening) {
    prisec_describe(envelope);
    envelope->job.opening = opening;
    return prisec_run(&envelope->job);
}

static prisec_status decrypt_and_admit(prisec_envelope *envelope, bool record) {
    if (turn_over(envelope, true)) {
        return prisec_admit(envelope, record);
    }
    return PRISEC_ENGINE_FAILED_IN(&envelope->job) ? PRISEC_ENGINE_FAILED : suspect(envelope->key, PRISEC_BAD_TAG);
}

static prisec_status verify_proof(prisec_envelope *envelope) {
    prisec_key *key = envelope->key;
    prisec_status status = PRISEC_OK;
    if (key->slot) {
        prisec_describe(envelope);
        status = prisec_verify_slot(envelope);
        if (status == PRISEC_BAD_PROOF) {
            suspect(key, status);
        }
    } else if (key->slots || key->form == PRISEC_SIGNED) {
        /* The gateway is asked only about a message that would otherwise pass. Sealing it again restores its bytes. */
        if ((status = decrypt_and_admit(envelope, false)) == PRISEC_OK) {
            turn_over(envelope, false);
            status = PRISEC_ENGINE_FAILED_IN(&envelope->job) ? PRISEC_ENGINE_FAILED : prisec_check(envelope);
        }
    }
    return status;
}

/* Check the proof, check the tag, check the time, and only then record the counter. */
PRISEC_NOINLINE prisec_status prisec_open(const prisec_device *device, prisec_message *message, const char **writer,
                                          const char *topic, uint8_t *bytes, size_t length, uint32_t now) {
    prisec_session *session = device->state;
    prisec_envelope envelope;
    envelope.device = device;
    memset(message, 0, sizeof *message);
    message->topic = envelope.topic = topic;
    if (!prisec_enter(device, now)) {
        return PRISEC_NOT_STARTED;
    }
    prisec_wipe(&session->opened, sizeof session->opened);
    /* For firmware that subscribed without waiting for prisec_listen's answer. */
    prisec_note_subscription(session);

    prisec_status status = unpack(&envelope, bytes, length);
    if (status != PRISEC_OK || (status = verify_proof(&envelope)) == PRISEC_WAIT) {
        return status;
    }
    if (status != PRISEC_OK || (status = decrypt_and_admit(&envelope, true)) != PRISEC_OK) {
        prisec_wipe(envelope.job.data, envelope.job.length);
        return status;
    }

    const prisec_key *key = envelope.key;
    message->payload = envelope.job.data;
    message->length = envelope.job.length;
    message->retained = envelope.delivery != PRISEC_AS_LIVE;
    if (key->form != PRISEC_PLAIN) {
        session->opened.sealed_at = key->made + envelope.seconds;
        session->opened.writer_proven = true;
        session->opened.will = envelope.delivery == PRISEC_AS_WILL;
    }
    if (writer) {
        *writer = key->names + strlen(key->names) + 1;
    }
    return PRISEC_OK;
}

prisec_details prisec_last_opened(const prisec_device *device) {
    const prisec_details none = {0, false, false};
    return prisec_has_session(device) ? ((const prisec_session *)device->state)->opened : none;
}
