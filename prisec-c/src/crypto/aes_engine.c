/* The AES suites on the firmware's engine. */
#include "words.h"

#ifdef PRISEC_AES_ENGINE

/* Between a word's value and its bytes in memory, either way. On most chips there is nothing to do. */
PRISEC_INLINE uint32_t little_endian(uint32_t word) {
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    return word;
#else
    return prisec_load32((const uint8_t *)&word);
#endif
}

/* An engine that has lost its clock may report success, and yet write nothing, zeros or its input. Taking that for
 * keystream would send the plaintext. A true answer is one of those once in 2^127. */
static bool encrypt_block(uint32_t block[4]) {
    uint32_t out[4], any = 0, changed = 0;
    for (size_t i = 0; i < 4; i++) {
        block[i] = little_endian(block[i]);
        out[i] = 0;
    }
    bool done = prisec_aes_engine_encrypt((uint8_t *)out, (const uint8_t *)block);
    for (size_t i = 0; i < 4; i++) {
        any |= out[i];
        changed |= out[i] ^ block[i];
        block[i] = little_endian(out[i]);
        ((volatile uint32_t *)out)[i] = 0;
    }
    return done && any && changed;
}

static void encrypt(uint32_t pair[8], unsigned count, prisec_job *job) {
    for (size_t i = 0; i < count && !job->engine_failed; i++) {
        job->engine_failed = !encrypt_block(pair + 4 * i);
    }
}

/* The key is loaded for each job, so the engine is free for others in between, and may sleep. */
static void run_mode(prisec_job *job, void (*mode)(prisec_job *)) {
    job->engine_failed = !prisec_aes_engine_begin(job->key, job->suite->key_bytes);
    if (!job->engine_failed) {
        mode(job);
        prisec_aes_engine_end();
    }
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
    bool done = encrypt_block(block);
    prisec_aes_engine_end();
    return done && memcmp(block, answers[suite->key_bytes / 8 - 2], sizeof block) == 0;
}

#define SUITE(id, key_bytes, tag_bytes, mode)                                                                          \
    { id, key_bytes, tag_bytes, 0, mode, expand, encrypt, NULL }

const prisec_suite prisec_aes_128_gcm = SUITE(1, 16, 16, gcm);
const prisec_suite prisec_aes_192_gcm = SUITE(2, 24, 16, gcm);
const prisec_suite prisec_aes_256_gcm = SUITE(3, 32, 16, gcm);
const prisec_suite prisec_aes_128_ccm_8 = SUITE(17, 16, 8, ccm);
const prisec_suite prisec_aes_192_ccm_8 = SUITE(18, 24, 8, ccm);
const prisec_suite prisec_aes_256_ccm_8 = SUITE(19, 32, 8, ccm);

#endif
