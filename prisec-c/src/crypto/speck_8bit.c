/* SPECK128 (Beaulieu et al., ePrint 2013/404), in the byte order of its designers' implementation guide. This is for
 * the AVR. */
#include "aead.h"

#if PRISEC_AVR

/* Without a cache, so many round keys are worked out at a time. */
#define BATCH 8

/* The key schedule, part of the way through. The assembly knows this layout. */
typedef struct {
    uint8_t words[32]; /* the next round key, then a ring of one to three words */
    uint8_t round, next, end;
} schedule;

/* Only prisec_speck_ccm may call the bare rounds. */
prisec_block_cipher prisec_speck_rounds, prisec_speck_bare_rounds;
void prisec_speck_ccm(prisec_job *job);
void prisec_speck_keys(uint8_t *round_keys, schedule *from, const prisec_job *job);

static PRISEC_NOINLINE void begin(schedule *keys, const prisec_job *job) {
    keys->round = 0;
    keys->next = 8;
    keys->end = job->suite->key_bytes;
    memcpy(keys->words, job->key, keys->end);
}

typedef char a_job_has_room_for_a_schedule[sizeof(schedule) <= sizeof((prisec_job *)0)->secret ? 1 : -1];

static void expand(prisec_job *job) {
    schedule *keys = (schedule *)&job->secret;
    begin(keys, job);
    prisec_speck_keys(job->cache->round_keys, keys, job);
}

static void encrypt_uncached(uint8_t *out, const uint8_t *in, prisec_job *job) {
    struct {
        schedule keys;
        uint8_t batch[8 * BATCH];
    } secret;
    begin(&secret.keys, job);
    job->round_keys = secret.batch;
    for (uint8_t left = job->suite->rounds; left; in = out) {
        job->rounds = left < BATCH ? left : BATCH;
        left = (uint8_t)(left - job->rounds);
        prisec_speck_keys(secret.batch, &secret.keys, job);
        prisec_speck_rounds(out, in, job);
    }
    job->round_keys = NULL;
    prisec_wipe(&secret, sizeof secret);
}

#define SUITE(id, key_bytes, tag_bytes, mode, encrypt)                                                                 \
    { id, key_bytes, tag_bytes, 30 + (key_bytes) / 8, mode, expand, encrypt, encrypt_uncached }

const prisec_suite prisec_speck128_128_gcm = SUITE(10, 16, 16, prisec_gcm, prisec_speck_rounds);
const prisec_suite prisec_speck128_192_gcm = SUITE(11, 24, 16, prisec_gcm, prisec_speck_rounds);
const prisec_suite prisec_speck128_256_gcm = SUITE(12, 32, 16, prisec_gcm, prisec_speck_rounds);
const prisec_suite prisec_speck128_128_ccm_8 = SUITE(20, 16, 8, prisec_speck_ccm, prisec_speck_bare_rounds);
const prisec_suite prisec_speck128_192_ccm_8 = SUITE(21, 24, 8, prisec_speck_ccm, prisec_speck_bare_rounds);
const prisec_suite prisec_speck128_256_ccm_8 = SUITE(22, 32, 8, prisec_speck_ccm, prisec_speck_bare_rounds);

#endif
