#ifndef PRISEC_SHA256_H
#define PRISEC_SHA256_H

#include "aead.h"

#define PRISEC_SHA256_BYTES 32U

/* For input that fits in memory, and is under 2^29 bytes. The assembly knows this layout. */
typedef struct {
    size_t length;
    uint32_t spare[2];
    uint32_t work[8], block[16], state[8];
} prisec_sha256;

void prisec_sha256_begin(prisec_sha256 *hash);
void prisec_sha256_add(prisec_sha256 *hash, const uint8_t *bytes, size_t length);
void prisec_sha256_end(uint8_t digest[PRISEC_SHA256_BYTES], prisec_sha256 *hash);

#endif
