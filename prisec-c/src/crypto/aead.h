/* What every suite offers the protocol: one sealing or opening, in place. */
#ifndef PRISEC_AEAD_H
#define PRISEC_AEAD_H

#include "../prisec.h"
#include "target.h"

#include <string.h>

#define PRISEC_BLOCK 16

/* The longest is a proof's subject that stands for a long message: a zero and a SHA-256. */
#define PRISEC_MAX_HEAD 33

typedef struct prisec_job prisec_job;

#if PRISEC_AVR
typedef void prisec_block_cipher(uint8_t *out, const uint8_t *in, prisec_job *job);
#else
/* Encrypts one or two blocks of little-endian words, in place. With one, it may spoil the other. */
typedef void prisec_block_cipher(uint32_t pair[8], unsigned count, prisec_job *job);
#endif

/* The assembly knows where these fields lie, through target.h. */
struct prisec_job {
    /* prisec_run sets these. */
#if PRISEC_AVR
    const uint8_t *round_keys;
    uint8_t rounds;
    prisec_block_cipher *encrypt;
#else
    prisec_expanded_key *expanded;
#ifdef PRISEC_AES_ENGINE
    struct prisec_engine_history *history;
#endif
    bool engine_failed;
#endif

    bool opening;
    uint8_t *data;
    size_t length;
    /* The associated data is the head, the tail and the trailer, of under 65,280 bytes together. */
    const uint8_t *tail;
    size_t tail_length;
    uint8_t head_length;
    const prisec_suite *suite;
    const uint8_t *key;
    prisec_cache *cache;
    const uint8_t *trailer;
    uint8_t trailer_length;
    /* Only for sealing with no associated data: the tag is neither worked out nor written. */
    bool untagged;
    /* The nonce ends at byte 16. The AVR's modes build their counter blocks around it, where it lies. */
    uint8_t nonce[20];
    struct {
        uint8_t tag[PRISEC_BLOCK];
#if PRISEC_AVR
        uint8_t pad[PRISEC_BLOCK], spare[3];
#endif
    } secret; /* the tag and the pad are wiped when the job is done; `expand` may borrow all of it */
    uint8_t head[PRISEC_MAX_HEAD];
};

struct prisec_suite {
    uint8_t id, key_bytes, tag_bytes, rounds;
    /* Turns the data over, and leaves the right tag in job->secret.tag. */
    void (*run)(prisec_job *job);
    /* Only the block ciphers have these: to work out the round keys, to use them, and on the AVR to do without. */
    void (*expand)(prisec_job *job);
    prisec_block_cipher *encrypt, *encrypt_uncached;
};

/* Seals, and puts the tag after the data; or opens, and checks the tag there. A wrong tag wipes the data, and
 * so does a failure of the AES engine. */
bool prisec_run(prisec_job *job);

/* Whether the job's last run failed for that reason. */
#ifdef PRISEC_AES_ENGINE
#define PRISEC_ENGINE_FAILED_IN(job) ((job)->engine_failed)
#else
#define PRISEC_ENGINE_FAILED_IN(job) false
#endif

/* Whether the engine gives the known answer for this suite's size of key. True for a suite that has no use for it. */
bool prisec_engine_serves(const prisec_suite *suite);

void prisec_ccm(prisec_job *job);
void prisec_gcm(prisec_job *job);

/* Its stores are never optimised away. */
void prisec_wipe(void *secret, size_t length);

/* `count` is from 1 to 255. */
void prisec_xor(uint8_t *into, const uint8_t *from, uint_fast8_t count);

static inline size_t prisec_associated_length(const prisec_job *job) {
    return job->head_length + job->tail_length + job->trailer_length;
}

static inline uint8_t prisec_associated_byte(const prisec_job *job, size_t at) {
    if (at < job->head_length) {
        return job->head[at];
    }
    at -= job->head_length;
    return at < job->tail_length ? job->tail[at] : job->trailer[at - job->tail_length];
}

static inline uint_fast8_t prisec_up_to(uint_fast8_t most, size_t left) {
    return (uint_fast8_t)(left < most ? left : most);
}

/* Little-endian. Older compilers make far less code of a copy than of shifts. */
PRISEC_INLINE uint32_t prisec_load32(const uint8_t *bytes) {
#if PRISEC_AVR
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
#else
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
#endif
}

PRISEC_INLINE void prisec_store32(uint8_t *bytes, uint32_t value) {
    bytes[0] = (uint8_t)value;
    bytes[1] = (uint8_t)(value >> 8);
    bytes[2] = (uint8_t)(value >> 16);
    bytes[3] = (uint8_t)(value >> 24);
}

static inline void prisec_put_be32(uint8_t *out, uint32_t value) {
    out[0] = (uint8_t)(value >> 24);
    out[1] = (uint8_t)(value >> 16);
    out[2] = (uint8_t)(value >> 8);
    out[3] = (uint8_t)value;
}

static inline uint64_t prisec_load64(const uint8_t *bytes) {
    return prisec_load32(bytes) | (uint64_t)prisec_load32(bytes + 4) << 32;
}

static inline void prisec_store64(uint8_t *bytes, uint64_t word) {
    prisec_store32(bytes, (uint32_t)word);
    prisec_store32(bytes + 4, (uint32_t)(word >> 32));
}

#endif
