#include "support.h"

#include <stdlib.h>

#ifdef __AVR__
static int put(char byte, FILE *stream) {
    (void)stream;
    GPIOR2 = (uint8_t)byte;
    return 0;
}

static int get(FILE *stream) {
    (void)stream;
    uint8_t byte = GPIOR1;
    return GPIOR0 ? _FDEV_EOF : byte;
}

__attribute__((constructor)) static void use_the_simulators_ports(void) {
    static FILE ports = FDEV_SETUP_STREAM(put, get, _FDEV_SETUP_RW);
    stdin = stdout = &ports;
}
#endif

void check(bool holds, int line, const char *what) {
    if (!holds) {
        printf("FAILED at line %d %s\n", line, what);
        exit(1);
    }
}

const prisec_suite *const all_suites[] = {
    &prisec_aes_128_gcm,        &prisec_aes_192_gcm,      &prisec_aes_256_gcm,        &prisec_speck128_128_gcm,
    &prisec_speck128_192_gcm,   &prisec_speck128_256_gcm, &prisec_chacha20_poly1305,  &prisec_aes_128_ccm_8,
    &prisec_aes_192_ccm_8,      &prisec_aes_256_ccm_8,    &prisec_speck128_128_ccm_8, &prisec_speck128_192_ccm_8,
    &prisec_speck128_256_ccm_8, &prisec_ascon_aead128,    &prisec_acorn_128,          NULL};

const prisec_suite *suite_named(const char *name) {
#define NAMED(text, suite)                                                                                             \
    if (IS(name, text)) {                                                                                              \
        return &prisec_##suite;                                                                                        \
    }
    NAMED("AES-128-GCM", aes_128_gcm)
    NAMED("AES-192-GCM", aes_192_gcm)
    NAMED("AES-256-GCM", aes_256_gcm)
    NAMED("AES-128-CCM-8", aes_128_ccm_8)
    NAMED("AES-192-CCM-8", aes_192_ccm_8)
    NAMED("AES-256-CCM-8", aes_256_ccm_8)
    NAMED("SPECK128-128-GCM", speck128_128_gcm)
    NAMED("SPECK128-192-GCM", speck128_192_gcm)
    NAMED("SPECK128-256-GCM", speck128_256_gcm)
    NAMED("SPECK128-128-CCM-8", speck128_128_ccm_8)
    NAMED("SPECK128-192-CCM-8", speck128_192_ccm_8)
    NAMED("SPECK128-256-CCM-8", speck128_256_ccm_8)
    NAMED("CHACHA20-POLY1305", chacha20_poly1305)
    NAMED("ASCON-AEAD128", ascon_aead128)
    NAMED("ACORN-128", acorn_128)
    return NULL;
}

uint8_t slots[2][PRISEC_SLOT_BYTES];

bool load_slot(uint8_t slot, uint8_t *bytes) {
    memcpy(bytes, slots[slot], PRISEC_SLOT_BYTES);
    return true;
}

bool store_slot(uint8_t slot, const uint8_t *bytes) {
    memcpy(slots[slot], bytes, PRISEC_SLOT_BYTES);
    return true;
}

uint32_t next_random(void) {
    static uint32_t state = 2463534242U;
    state ^= state << 13;
    state ^= state >> 17;
    return state ^= state << 5;
}
