/* Poly1305 (RFC 8439), for whole blocks only, as the AEAD feeds it. */
#ifndef PRISEC_POLY1305_H
#define PRISEC_POLY1305_H

#include "words.h"

#if !PRISEC_AVR

typedef struct {
    uint32_t sum[5], r[4], mask[4];
} prisec_poly1305;

void prisec_poly1305_begin(prisec_poly1305 *mac, const uint32_t key[8]);

prisec_absorb prisec_poly1305_absorb;

/* Writes the tag, and wipes the state. */
void prisec_poly1305_end(uint8_t *tag, prisec_poly1305 *mac);

#endif

#endif
