/* The writer and the reader. */
#include "keys.h"

/* With payloads below 2^16 bytes, this keeps a key within the protocol's 2^36. */
#define REKEY_AFTER_MESSAGES (1UL << 20)

#define WINDOW 32U

/* Completes a job that has its first byte, its topic and its suite. Returns the length of the message's header. */
static uint8_t complete(prisec_job *job, const prisec_key *key, uint32_t counter) {
    prisec_put_be32(job->nonce + 12, counter);
    memcpy(job->nonce + 4, key->trace.number, 4);
    memcpy(job->nonce + 8, key->trace.number + 4, 4);
    prisec_put_be32(job->nonce, 0);
    job->key = key->material;
    uint8_t *end = prisec_put_var(prisec_copy_id(job->head + 1, key->call.id), counter);
    job->head_length = (uint8_t)(prisec_put_var(end, (uint32_t)job->tail_length) - job->head);
    return (uint8_t)(end - job->head);
}

static prisec_status ask_to_write(const prisec_device *device, const prisec_message *message) {
    size_t length = prisec_match("#", message->topic);
    if (!length) {
        return PRISEC_BAD_TOPIC;
    }
    if (length >= PRISEC_NAME_BYTES) {
        return PRISEC_NAME_TOO_LONG;
    }
    prisec_key *key = prisec_make_room(device);
    key->call.role = PRISEC_ASKING;
    key->trace.counter = (uint32_t)message->length;
    memcpy(key->names, message->topic, length);
    return prisec_outcome(&key->call);
}

/* No renewal extends a command key. */
static bool is_spent(const prisec_key *key) {
    return key->trace.counter >= REKEY_AFTER_MESSAGES || (key->trace.kind == PRISEC_COMMANDS && !key->lease);
}

prisec_status prisec_seal(const prisec_device *device, prisec_frame *frame, const prisec_message *message,
                          uint32_t now) {
    frame->length = 0;
    if (!prisec_enter(device, now)) {
        return PRISEC_NOT_STARTED;
    }
    prisec_job job;
    PRISEC_FOR_EACH_KEY(key, device) {
        if (key->call.role == PRISEC_READER || !(job.tail_length = prisec_match(key->names, message->topic))) {
            continue;
        }
        if (key->call.role == PRISEC_ASKING) {
            return prisec_outcome(&key->call);
        }
        if (is_spent(key)) {
            prisec_forget(device, key);
            continue;
        }
        if (message->retained && key->trace.kind != PRISEC_STATE_KIND) {
            return PRISEC_NOT_RETAINABLE;
        }
        if (!prisec_is_ready(key)) {
            return PRISEC_WAIT;
        }
        if (!(job.suite = prisec_suite_of(device, key->suite))) {
            return PRISEC_NO_SUITE;
        }
        job.head[0] = (uint8_t)(PRISEC_MESSAGE + message->retained);
        job.tail = (const uint8_t *)message->topic;
        job.length = message->length;
        job.cache = device->cache;
        uint8_t header = complete(&job, key, key->trace.counter++);
        return prisec_seal_into(&job, frame, message->payload, header, header);
    }
    return ask_to_write(device, message);
}

/* One key is fetched at a time, and takes a place only once it is granted. So made-up ids push out nothing. */
static prisec_status fetch(prisec_call *call, const uint8_t *id) {
    call->role = PRISEC_FETCHING;
    if (!(call->flags & PRISEC_DUE) && !prisec_same_id(call->id, id)) {
        prisec_copy_id(call->id, id);
        call->refusal = 0;
    }
    return prisec_outcome(call);
}

/* Bit n of the window is the counter n below the highest. */
static PRISEC_NOINLINE prisec_status record(prisec_key *key, uint32_t counter) {
    uint32_t behind = key->trace.counter - counter;
    if (counter > key->trace.counter) {
        key->trace.counter = counter;
        key->window = (0U - behind < WINDOW ? key->window << (uint8_t)(0U - behind) : 0) | 1;
    } else {
        if (behind >= WINDOW) {
            return PRISEC_TOO_OLD;
        }
        uint32_t window = key->window | (uint32_t)1 << (uint8_t)behind;
        if (window == key->window) {
            return PRISEC_DUPLICATE;
        }
        if ((uint8_t)behind && key->trace.kind == PRISEC_COMMANDS) {
            return PRISEC_TOO_OLD;
        }
        key->window = window;
    }
    key->trace.in_use = true;
    return PRISEC_OK;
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
static prisec_status suspect(prisec_key *key, prisec_status status) {
    key->call.flags |= PRISEC_DUE;
    return status;
}

/* Parse, find the key, check the scope, check the tag, and only then record the counter. */
PRISEC_NOINLINE prisec_status prisec_open(const prisec_device *device, prisec_message *message, const char **writer,
                                          const char *topic, uint8_t *bytes, size_t length, uint32_t now) {
    prisec_reader in;
    prisec_job job;
    prisec_begin_reading(&in, bytes, length);
    message->topic = topic;
    message->payload = NULL;
    message->length = 0;
    if (!prisec_enter(device, now)) {
        return PRISEC_NOT_STARTED;
    }
    job.head[0] = prisec_get_byte(&in);
    message->retained = job.head[0] & 1;
    if ((job.head[0] & 0xFE) != PRISEC_MESSAGE) {
        return prisec_foreign(job.head[0]);
    }
    const uint8_t *id = prisec_get_id(&in);
    uint32_t counter = prisec_get_var(&in);
    if (!in.at || in.left < PRISEC_SHORTEST_TAG) {
        return PRISEC_MALFORMED;
    }

    prisec_key *key = key_to_read(device, id);
    if (!key) {
        return fetch(&((prisec_session *)device->state)->fetch, id);
    }
    if (!prisec_is_ready(key)) {
        return PRISEC_WAIT;
    }
    if (!(job.tail_length = prisec_match(key->names, topic))) {
        return suspect(key, PRISEC_WRONG_TOPIC);
    }
    if (!(job.suite = prisec_suite_of(device, key->suite))) {
        return PRISEC_NO_SUITE;
    }

    /* Numbers have one form only, so this writes the header that arrived. */
    job.tail = (const uint8_t *)topic;
    job.cache = device->cache;
    complete(&job, key, counter);
    prisec_status status = prisec_open_rest(&job, &in);
    if (status != PRISEC_OK) {
        return suspect(key, status);
    }

    if (!message->retained) {
        status = record(key, counter);
    } else if (key->trace.kind != PRISEC_STATE_KIND) {
        status = PRISEC_NOT_RETAINABLE;
    }
    if (status != PRISEC_OK) {
        prisec_wipe(job.data, job.length);
        return status;
    }
    message->payload = job.data;
    message->length = job.length;
    if (writer) {
        *writer = key->names + strlen(key->names) + 1;
    }
    return PRISEC_OK;
}
