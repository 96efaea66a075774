/* Asking the gateway about a message's proof.
 *
 * The firmware may move a waiting message, and any holder of the key can make another with the same header and tag. So
 * the whole request is kept, in a key's place, and the answer counts only for a message that makes the same one. */
#include "envelope.h"

#ifndef __AVR__
typedef char a_place_holds_any_check[PRISEC_CHECK_ROOM >= 10 + 5 + 2 + 255 + 1 + PRISEC_SIGNATURE_BYTES ? 1 : -1];
#endif
typedef char its_length_fits[PRISEC_CHECK_ROOM <= UINT8_MAX || sizeof((prisec_key *)0)->check_length > 1 ? 1 : -1];

/* Adds to the place's fields. If that changes them, what was said of the old ones is void. */
static void overwrite(prisec_key *place, const uint8_t *bytes, uint8_t length) {
    uint8_t *at = prisec_check_fields(place) + place->check_length;
    place->check_length = (uint16_t)(place->check_length + length);
    if (memcmp(at, bytes, length) != 0) {
        memcpy(at, bytes, length);
        memset(&place->call, 0, sizeof place->call);
        place->call.role = PRISEC_CHECKING;
    }
}

static prisec_key *place_of_check(const prisec_device *device) {
    PRISEC_FOR_EACH_KEY(place, device) {
        if (prisec_is_check(&place->call)) {
            return place;
        }
    }
    return NULL;
}

PRISEC_NOINLINE prisec_status prisec_check(prisec_envelope *envelope) {
    const prisec_key *key = envelope->key;
    prisec_job *job = &envelope->job;
    prisec_key *place = place_of_check(envelope->device);
    if (place && (place->call.flags & PRISEC_DUE)) {
        return PRISEC_WAIT;
    }
    if (!prisec_make_subject(job)) {
        return PRISEC_TOO_LARGE;
    }
    uint8_t proof_length = job->suite->tag_bytes;
    const uint8_t *proof = job->data + job->length + proof_length;
    if (key->form == PRISEC_SIGNED) {
        proof += key->slots * proof_length;
        proof_length = PRISEC_SIGNATURE_BYTES;
    }
    uint8_t numbers[sizeof key->call.id + 5 + 2], subject_length = (uint8_t)prisec_associated_length(job);
    uint8_t *end = prisec_put_var(prisec_copy_id(numbers, key->call.id), envelope->counter);
    uint8_t numbers_length = (uint8_t)(prisec_put_var(end, subject_length) - numbers);
    if (subject_length + (size_t)(uint8_t)(numbers_length + 1 + proof_length) > PRISEC_CHECK_ROOM ||
        (!place && !(place = prisec_make_room(envelope->device, key)))) {
        return PRISEC_TOO_LARGE;
    }

    place->check_length = 0;
    overwrite(place, numbers, numbers_length);
    overwrite(place, job->head, job->head_length);
    overwrite(place, job->tail, (uint8_t)job->tail_length);
    overwrite(place, job->trailer, job->trailer_length);
    overwrite(place, &proof_length, 1);
    overwrite(place, proof, proof_length);
    if (place->call.role != PRISEC_CHECKED) {
        return prisec_outcome(&place->call);
    }
    memset(place, 0, sizeof *place);
    return PRISEC_OK;
}
