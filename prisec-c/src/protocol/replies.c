/* What the gateway sends on the link: replies and hints. */
#include "clock.h"

#define NONCE_BYTES 12

static void doubt(prisec_call *call) {
    /* An answer on its way may be from before the change. But a hold is not prolonged, or forged hints could stop
     * the key for good. Sending a request clears these. */
    call->flags |= (uint8_t)((PRISEC_DUE | (~call->flags & PRISEC_HELD)) << PRISEC_AFTER_REPLY);
    if (call->role >= PRISEC_WRITER) {
        call->flags |= PRISEC_DUE | PRISEC_HELD;
    }
}

static prisec_status take_hint(const prisec_device *device, prisec_reader *in) {
    bool empty = !in->left;
    do {
        const uint8_t *id = prisec_get_id(in);
        if (!id && !empty) {
            return PRISEC_MALFORMED;
        }
        PRISEC_FOR_EACH_CALL(call, device) {
            if (!id) {
                call->refusal = 0;
            } else if (call->role == PRISEC_ASKING || prisec_same_id(call->id, id)) {
                /* A hint can overtake the grant of the key that it is about. */
                doubt(call);
            }
        }
    } while (in->left);
    return empty ? PRISEC_RIGHTS_CHANGED : PRISEC_OK;
}

/* Leaves `in` around the reply's body. */
static PRISEC_NOINLINE prisec_status unseal(const prisec_device *device, const uint8_t *bytes, prisec_reader *in,
                                            uint32_t sequence) {
    prisec_job job;
    uint8_t request_header[PRISEC_MAX_REQUEST_HEADER];
    memset(&job, 0, sizeof job);
    job.tail = request_header;
    job.tail_length = prisec_request_header(request_header, device, sequence);
    job.suite = device->credentials->suite;
    job.key = device->credentials->down_key;
    job.cache = device->cache;
    const uint8_t *nonce = prisec_take(in, NONCE_BYTES);
    if (nonce) {
        memcpy(job.nonce + 4, nonce, NONCE_BYTES);
        job.head_length = (uint8_t)(in->at - bytes);
        memcpy(job.head, bytes, job.head_length);
    }
    prisec_status status = prisec_take_rest(&job, in);
    in->left = job.length;
    if (status != PRISEC_OK || prisec_run(&job)) {
        return status;
    }
    return PRISEC_ENGINE_FAILED_IN(&job) ? PRISEC_ENGINE_FAILED : PRISEC_BAD_TAG;
}

static PRISEC_NOINLINE prisec_status take_status(prisec_reader *in) {
    uint8_t code = prisec_get_byte(in);
    return !in->at ? PRISEC_MALFORMED : code > PRISEC_BAD_PROOF ? PRISEC_UNSUPPORTED_VERSION : (prisec_status)code;
}

/* Longer leases are cut to 18 hours, which only brings the renewal forward. */
static uint16_t take_seconds(prisec_reader *in) {
    return prisec_clamp(prisec_get_var(in));
}

static prisec_status take_lease(prisec_key *key, prisec_reader *in) {
    key->retired |= prisec_get_byte(in);
    uint16_t lease = take_seconds(in);
    key->half_lease = lease / 2;
    key->lease = (uint16_t)(lease > key->call.age ? lease - key->call.age : 0);
    return !in->at ? PRISEC_MALFORMED : key->retired > 1 ? PRISEC_UNSUPPORTED_VERSION : PRISEC_OK;
}

/* The end of a grant. Sets `secret` to the origin or the slot's key, if there is one. */
static prisec_status take_proof(const prisec_device *device, prisec_key *key, prisec_reader *in, uint8_t key_bytes,
                                const uint8_t **secret) {
    bool writing = key->call.role == PRISEC_ASKING;
    key->slots = key->slot = key->slow_answers = 0;
    /* A gateway that knows no proofs ends the grant here. */
    key->form = in->left ? prisec_get_byte(in) : PRISEC_PLAIN;
    if (key->form == PRISEC_PLAIN) {
        return PRISEC_OK;
    }
    /* This library cannot sign, so a writer knows one form fewer. */
    if (key->form > PRISEC_SIGNED || (writing && key->form == PRISEC_SIGNED)) {
        return PRISEC_UNSUPPORTED_VERSION;
    }
    key->made = prisec_get_var(in);
    /* A command key is granted until it ends, so only a renewal tells its channel's lease. */
    key->channel_lease = key->trace.kind == PRISEC_COMMANDS ? 0 : (uint16_t)(2U * key->half_lease);
    prisec_take_age(device->state, key, in);
    key->slots = prisec_get_byte(in);
    if (writing || (key->slot = prisec_get_byte(in)) != 0) {
        *secret = prisec_take(in, key_bytes);
    }
    if (key->form == PRISEC_SIGNED) {
        prisec_take(in, PRISEC_PUBLIC_KEY_BYTES);
    }
    if (!in->at || key->slots > PRISEC_MAX_SLOTS || (key->slot && key->slot >= key->slots)) {
        return PRISEC_MALFORMED;
    }
    return PRISEC_OK;
}

static prisec_status take_renewal(const prisec_device *device, prisec_key *key, prisec_reader *in) {
    if (key->form != PRISEC_PLAIN) {
        prisec_take_age(device->state, key, in);
        prisec_get_var(in); /* the key check */
        key->channel_lease = take_seconds(in);
        if (!in->at || !key->channel_lease) {
            return PRISEC_MALFORMED;
        }
    }
    return PRISEC_OK;
}

/* A refusal leaves a writer's topic as it was, so the names are tried on the reply's own bytes first. */
static PRISEC_NOINLINE prisec_status take_grant(const prisec_device *device, prisec_key *key, prisec_reader *in) {
    const uint8_t *id = prisec_get_id(in);
    memcpy(key->trace.number, in->number + 1, sizeof key->trace.number);
    key->suite = prisec_get_byte(in);
    key->trace.kind = prisec_get_byte(in);
    const prisec_suite *suite = prisec_suite_of(device, key->suite);
    if (!suite) {
        return in->at ? PRISEC_NO_SUITE : PRISEC_MALFORMED;
    }
    const uint8_t *material = prisec_take(in, suite->key_bytes);
    char *names = (char *)in->at;
    const char *end = prisec_get_text(in, prisec_get_text(in, names));
    if (!end || (key->call.role == PRISEC_FETCHING && !prisec_same_id(key->call.id, id))) {
        return PRISEC_MALFORMED;
    }
    if (key->trace.kind > PRISEC_STATE_KIND) {
        return PRISEC_UNSUPPORTED_VERSION;
    }
    if (end - names > PRISEC_NAME_BYTES) {
        return PRISEC_NAME_TOO_LONG;
    }
    const uint8_t *secret = NULL;
    prisec_status status = take_proof(device, key, in, suite->key_bytes, &secret);
    if (status != PRISEC_OK) {
        return status;
    }
    if (secret) {
        memcpy(key->proof_key, secret, suite->key_bytes);
    }
    memcpy(key->names, names, (size_t)(end - names));
    memcpy(key->material, material, suite->key_bytes);
    prisec_copy_id(key->call.id, id);
    /* A database that went back in time issues an id again. One byte tells most such keys apart in a trace, where a
     * false match only rejects. */
    key->trace.check = *material;
    PRISEC_FOR_EACH_KEY(other, device) {
        if (prisec_same_id(other->call.id, id) && memcmp(other->material, material, suite->key_bytes) != 0) {
            prisec_forget(device, other);
        }
    }
    key->trace.counter = 0;
    key->idle = 0;
    return PRISEC_OK;
}

static void settle(const prisec_device *device, prisec_call *call, prisec_status status, prisec_reader *in) {
    uint8_t role = call->role;
    prisec_key *key = role == PRISEC_FETCHING ? NULL : (prisec_key *)call;
    call->tries = 0;
    call->flags = (uint8_t)(call->flags >> PRISEC_AFTER_REPLY);
    if (role == PRISEC_CHECKING) {
        call->flags = 0;
        call->refusal = (uint8_t)status;
        call->role = status == PRISEC_OK ? PRISEC_CHECKED : PRISEC_CHECKING;
        return;
    }
    if (status == PRISEC_OK) {
        if (!key) {
            key = prisec_make_room(device, NULL);
            key->call = *call;
        }
        status = take_lease(key, in);
    }
    if (status == PRISEC_OK) {
        status = role < PRISEC_WRITER ? take_grant(device, key, in) : take_renewal(device, key, in);
    }
    if (status != PRISEC_OK || role == PRISEC_FETCHING) {
        call->flags = 0;
        call->refusal = (uint8_t)status;
    }
    if (status != PRISEC_OK) {
        /* After a refused renewal, the next use asks for a key again and learns why there is none. */
        if (key && role != PRISEC_ASKING) {
            prisec_forget(device, key);
        } else if (key) {
            key->retired = 0;
        }
    } else if (role == PRISEC_FETCHING) {
        key->call.role = PRISEC_READER;
        prisec_recall(device, key);
    } else if (role != PRISEC_READER) {
        call->role = PRISEC_WRITER;
        if (key->retired) {
            prisec_forget(device, key);
        }
    }
}

static PRISEC_NOINLINE prisec_status take_reply(const prisec_device *device, const uint8_t *bytes, prisec_reader *in) {
    uint32_t sequence = prisec_get_var(in), *awaited = &((prisec_session *)device->state)->listen_sequence;
    if (!in->at) {
        return PRISEC_MALFORMED;
    }
    /* A lease runs from its request, so a reply is of no use once that time is lost. */
    prisec_call *asker = NULL;
    PRISEC_FOR_EACH_CALL(call, device) {
        if (call->sequence == sequence && call->age != PRISEC_AGES_AGO) {
            asker = call;
            awaited = &call->sequence;
        }
    }
    if (!sequence || *awaited != sequence) {
        return PRISEC_UNEXPECTED;
    }
    prisec_status status = unseal(device, bytes, in, sequence);
    if (status != PRISEC_OK) {
        return status;
    }
    *awaited = 0;
    uint8_t *body = in->at;
    size_t length = in->left;
    status = take_status(in);
    if (asker && status != PRISEC_BUSY) {
        settle(device, asker, status, in);
    }
    prisec_wipe(body, length);
    if (asker || status != PRISEC_OK) {
        return asker ? PRISEC_OK : status;
    }
    prisec_note_subscription(device->state);
    return PRISEC_LISTENING;
}

prisec_status prisec_receive(const prisec_device *device, uint8_t *bytes, size_t length, uint32_t now) {
    prisec_reader in;
    prisec_begin_reading(&in, bytes, length);
    if (!prisec_enter(device, now)) {
        return PRISEC_NOT_STARTED;
    }
    uint8_t first = prisec_get_byte(&in);
    if (first == PRISEC_HINT) {
        return take_hint(device, &in);
    }
    return first == PRISEC_REPLY ? take_reply(device, bytes, &in) : prisec_foreign(first);
}
