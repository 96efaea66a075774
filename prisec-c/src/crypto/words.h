/* What the portable code shares. It holds blocks as little-endian words of 32 bits. */
#ifndef PRISEC_WORDS_H
#define PRISEC_WORDS_H

#include "aead.h"

#if !PRISEC_AVR

PRISEC_INLINE uint32_t prisec_rotate_right(uint32_t word, unsigned bits) {
    return word >> bits | word << (32 - bits);
}

/* Its stores are never optimised away. `bytes` is not 0. */
void prisec_wipe_words(uint32_t *secret, size_t bytes);

/* Zero if they are equal, in the same time wherever they differ. */
uint8_t prisec_differ(const uint8_t *a, const uint8_t *b, uint_fast8_t count);

/* Reads up to 16 bytes, and fills the block with zeros. */
void prisec_load_block(uint32_t block[4], const uint8_t *bytes, size_t length);

void prisec_store_block(uint8_t *bytes, const uint32_t block[4]);

void prisec_xor_words(uint8_t *into, const uint32_t *words, size_t length);

/* A MAC's step. The next two feed it whole blocks, of which the last is filled with zeros. */
typedef void prisec_absorb(void *mac, const uint32_t block[4]);

/* If `counted`, the associated data follows its length in two bytes, as CCM has it. */
void prisec_absorb_associated(const prisec_job *job, bool counted, prisec_absorb *absorb, void *mac);

void prisec_absorb_ciphertext(const prisec_job *job, prisec_absorb *absorb, void *mac);

/* A block of CCM or GCM that ends in a big-endian number of 16 bits. `start` has zeros there. */
void prisec_number_block(uint32_t block[4], const uint32_t start[4], size_t number);

/* Counter mode for the job's data, from an offset to its end. The first block has this number. */
void prisec_add_keystream(prisec_job *job, size_t offset, const uint32_t start[4], size_t number);

#endif

#endif
