#include "words.h"

#if PRISEC_AVR

#define AT(type, field, offset) (offsetof(prisec_##type, field) == offset)
#define JOB(field, offset) AT(job, field, JOB_##offset)
typedef char the_assembly_knows_the_job
    [JOB(round_keys, ROUND_KEYS) && JOB(rounds, ROUNDS) && JOB(encrypt, ENCRYPT) && JOB(opening, OPENING) &&
             JOB(data, DATA) && JOB(length, LENGTH) && JOB(tail, TAIL) && JOB(tail_length, TAIL_LENGTH) &&
             JOB(head_length, HEAD_LENGTH) && JOB(suite, SUITE) && JOB(key, KEY) && JOB(cache, CACHE) &&
             JOB(trailer, TRAILER) && JOB(trailer_length, TRAILER_LENGTH) && JOB(untagged, UNTAGGED) &&
             JOB(nonce, NONCE) && JOB(secret.tag, TAG) && JOB(secret.pad, PAD) && JOB(head, HEAD)
         ? 1
         : -1];
typedef char the_assembly_knows_the_suite_and_the_cache
    [AT(suite, tag_bytes, SUITE_TAG_BYTES) && AT(suite, rounds, SUITE_ROUNDS) && AT(suite, run, SUITE_RUN) &&
             AT(suite, expand, SUITE_EXPAND) && AT(suite, encrypt, SUITE_ENCRYPT) &&
             AT(suite, encrypt_uncached, SUITE_ENCRYPT_UNCACHED) && AT(cache, key, 0) &&
             AT(cache, has_hash_key, CACHE_HAS_HASH_KEY) && AT(cache, round_keys, CACHE_ROUND_KEYS)
         ? 1
         : -1];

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

#endif
