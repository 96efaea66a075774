#include "words.h"

#if PRISEC_AVR

#define AT(field, offset) (offsetof(prisec_job, field) == JOB_##offset)
typedef char the_assembly_knows_the_job
    [AT(round_keys, ROUND_KEYS) && AT(rounds, ROUNDS) && AT(encrypt, ENCRYPT) && AT(opening, OPENING) &&
             AT(data, DATA) && AT(length, LENGTH) && AT(tail, TAIL) && AT(tail_length, TAIL_LENGTH) &&
             AT(head_length, HEAD_LENGTH) && AT(trailer, TRAILER) && AT(trailer_length, TRAILER_LENGTH) &&
             AT(untagged, UNTAGGED) && AT(nonce, NONCE) && AT(secret.tag, TAG) && AT(secret.pad, PAD) && AT(head, HEAD)
         ? 1
         : -1];

static void run_suite(prisec_job *job, const prisec_suite *suite) {
    prisec_cache *cache = job->cache;
    job->rounds = suite->rounds;
    job->encrypt = suite->encrypt_uncached;
    if (cache && job->rounds) {
        job->encrypt = suite->encrypt;
        job->round_keys = cache->round_keys;
        if (cache->key != job->key) {
            cache->key = job->key;
            cache->has_hash_key = false;
            suite->expand(job);
        }
    }
    suite->run(job);
}

#else

void prisec_wipe(void *secret, size_t length) {
    volatile uint8_t *byte = secret;
    while (length--) {
        *byte++ = 0;
    }
}

void prisec_xor(uint8_t *into, const uint8_t *from, uint_fast8_t count) {
    while (count--) {
        *into++ ^= *from++;
    }
}

uint8_t prisec_differ(const uint8_t *a, const uint8_t *b, uint_fast8_t count) {
    volatile uint8_t difference = 0;
    while (count--) {
        difference = (uint8_t)(difference | (*a++ ^ *b++));
    }
    return difference;
}

static PRISEC_NOINLINE void run_uncached(prisec_job *job, const prisec_suite *suite) {
    prisec_expanded_key expanded;
    expanded.has_hash_key = false;
    job->expanded = &expanded;
    suite->expand(job);
    suite->run(job);
    job->expanded = NULL;
    prisec_wipe_words((uint32_t *)&expanded, sizeof expanded);
}

static void run_suite(prisec_job *job, const prisec_suite *suite) {
    job->engine_failed = false;
    if (!suite->expand) {
        suite->run(job);
        return;
    }
    /* An AVR's cache has room only for the round keys of its own code. */
#ifndef __AVR__
    prisec_cache *cache = job->cache;
    if (cache) {
        job->expanded = &cache->expanded;
        if (cache->key != job->key) {
            cache->key = job->key;
            cache->expanded.has_hash_key = false;
            suite->expand(job);
        }
        suite->run(job);
        return;
    }
#endif
    run_uncached(job, suite);
}

#endif

bool prisec_run(prisec_job *job) {
    const prisec_suite *suite = job->suite;
    run_suite(job, suite);

    uint8_t wrong = 0, *tag = job->data + job->length;
    if (PRISEC_ENGINE_FAILED_IN(job)) {
        wrong = 1;
    } else if (job->opening) {
        wrong = prisec_differ(tag, job->secret.tag, suite->tag_bytes);
    } else if (!job->untagged) {
        memcpy(tag, job->secret.tag, suite->tag_bytes);
    }
    prisec_wipe(&job->secret, sizeof job->secret);
    if (wrong) {
        prisec_wipe(job->data, job->length);
    }
    return !wrong;
}
