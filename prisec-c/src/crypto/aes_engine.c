/* The AES suites on the firmware's engine. */
#include "words.h"

#ifdef PRISEC_AES_ENGINE

/* Between the words' values and their bytes in memory, either way. On most chips there is nothing to do. */
PRISEC_INLINE void little_endian(uint32_t block[4]) {
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    (void)block;
#else
    for (size_t i = 0; i < 4; i++) {
        block[i] = prisec_load32((const uint8_t *)&block[i]);
    }
#endif
}

/* A block that the engine was given, and what it made of it. */
typedef struct {
    uint32_t input[4], answer[4];
} exchange;

/* A faulty engine may report success, and taking its answer for keystream could send the plaintext. So each job keeps
 * these to check the answers against. AES itself fails a check about once in 2^96 blocks. */
struct prisec_engine_history {
    exchange first, last;
    size_t blocks;
};

/* 1 or 0, with no branch. */
PRISEC_INLINE uint32_t nonzero(uint32_t word) {
    return (word | (0 - word)) >> 31;
}

/* These three are written out, because a build for size would leave them as loops. */

PRISEC_INLINE uint32_t differ(const uint32_t a[4], const uint32_t b[4]) {
    return nonzero((a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2]) | (a[3] ^ b[3]));
}

PRISEC_INLINE void copy(uint32_t to[4], const uint32_t from[4]) {
    to[0] = from[0], to[1] = from[1], to[2] = from[2], to[3] = from[3];
}

PRISEC_INLINE void wipe(volatile uint32_t *block) {
    block[0] = 0, block[1] = 0, block[2] = 0, block[3] = 0;
}

/* Encrypts bytes in place, and records the exchange. It refuses an answer that is one word four times, as from a dead
 * bus, or is the input, or is the last answer again. Only the same input, which CCM can give, must have that answer. */
static bool encrypt_block(uint32_t block[4], struct prisec_engine_history *history) {
    exchange *last = &history->last;
    uint32_t new_input = differ(block, last->input);
    copy(last->input, block);
    wipe(block);
    uint32_t sound = prisec_aes_engine_encrypt((uint8_t *)block, (const uint8_t *)last->input);
    sound &= nonzero((block[0] ^ block[1]) | (block[0] ^ block[2]) | (block[0] ^ block[3]));
    sound &= differ(block, last->input);
    uint32_t new_answer = differ(block, last->answer);
    copy(last->answer, block);
    if (history->blocks++ == 0) {
        copy(history->first.input, last->input);
        copy(history->first.answer, last->answer);
        return sound;
    }
    return sound & (1 ^ new_input ^ new_answer);
}

static void encrypt(uint32_t pair[8], unsigned count, prisec_job *job) {
    for (size_t i = 0; i < count && !job->engine_failed; i++) {
        uint32_t *block = pair + 4 * i;
        little_endian(block);
        job->engine_failed = !encrypt_block(block, job->history);
        little_endian(block);
    }
}

/* The first answer has none before it, and could be left over from another job. Asking again at the end shows that, and
 * also a fault that began during the job and has lasted, such as a lost key. */
static bool confirms_first_answer(struct prisec_engine_history *history) {
    if (history->blocks == 0) {
        return true;
    }
    uint32_t block[4];
    bool sound = true;
    /* A stuck engine would confirm its only answer, so another block comes between. */
    if (history->blocks == 1) {
        copy(block, history->first.answer);
        sound = encrypt_block(block, history);
    }
    copy(block, history->first.input);
    sound = sound && encrypt_block(block, history) && !differ(block, history->first.answer);
    wipe(block);
    return sound;
}

static void forget(struct prisec_engine_history *history) {
    /* cppcheck-suppress uninitvar ; wipe only writes */
    wipe(history->first.input);
    wipe(history->first.answer);
    wipe(history->last.input);
    wipe(history->last.answer);
    history->blocks = 0;
}

/* The key is loaded for each job, so the engine is free for others in between, and may sleep. */
static void run_mode(prisec_job *job, void (*mode)(prisec_job *)) {
    if (!prisec_aes_engine_begin(job->key, job->suite->key_bytes)) {
        job->engine_failed = true;
        return;
    }
    struct prisec_engine_history history;
    forget(&history);
    job->history = &history;
    mode(job);
    if (job->engine_failed || !confirms_first_answer(&history)) {
        job->engine_failed = true;
        /* It may have come from a wrong answer. */
        job->expanded->has_hash_key = false;
    }
    prisec_aes_engine_end();
    job->history = NULL;
    forget(&history);
}

static void gcm(prisec_job *job) {
    run_mode(job, prisec_gcm);
}

static void ccm(prisec_job *job) {
    run_mode(job, prisec_ccm);
}

/* The engine does that. GCM still keeps its hash key in the cache. */
static void expand(prisec_job *job) {
    (void)job;
}

/* The examples of FIPS 197, appendix C. */
bool prisec_engine_serves(const prisec_suite *suite) {
    static const uint32_t answers[3][4] = {{0xD8E0C469, 0x30047B6A, 0x80B7CDD8, 0x5AC5B470},
                                           {0xA47CA9DD, 0xE0DF4C86, 0xA070AF6E, 0x91710DEC},
                                           {0xCAB7A28E, 0xBF456751, 0x9049FCEA, 0x8960494B}};
    if (suite->encrypt != encrypt) {
        return true;
    }
    uint8_t key[32];
    uint32_t block[4] = {0x33221100, 0x77665544, 0xBBAA9988, 0xFFEEDDCC};
    for (size_t i = 0; i < sizeof key; i++) {
        key[i] = (uint8_t)i;
    }
    if (!prisec_aes_engine_begin(key, suite->key_bytes)) {
        return false;
    }
    struct prisec_engine_history history = {.blocks = 0};
    little_endian(block);
    bool done = encrypt_block(block, &history);
    little_endian(block);
    prisec_aes_engine_end();
    return done && memcmp(block, answers[suite->key_bytes / 8 - 2], sizeof block) == 0;
}

#define SUITE(id, key_bytes, tag_bytes, mode)                                                                          \
    { id, key_bytes, tag_bytes, 0, mode, expand, encrypt, NULL }
#include "aes_suites.h"

#endif
