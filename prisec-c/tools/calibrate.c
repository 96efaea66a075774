/* Times the suites on a POSIX system, and prints a calibration. The arguments are payload sizes. */
#define _POSIX_C_SOURCE 200809L

#include "../src/crypto/aead.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define ROUNDS 40
#define BYTES_PER_BATCH 16384U
#define LONGEST 65535L

static const struct {
    const char *name;
    const prisec_suite *suite;
} suites[] = {
    {"AES-128-GCM", &prisec_aes_128_gcm},
    {"AES-192-GCM", &prisec_aes_192_gcm},
    {"AES-256-GCM", &prisec_aes_256_gcm},
    {"SPECK128-128-GCM", &prisec_speck128_128_gcm},
    {"SPECK128-192-GCM", &prisec_speck128_192_gcm},
    {"SPECK128-256-GCM", &prisec_speck128_256_gcm},
    {"CHACHA20-POLY1305", &prisec_chacha20_poly1305},
    {"AES-128-CCM-8", &prisec_aes_128_ccm_8},
    {"AES-192-CCM-8", &prisec_aes_192_ccm_8},
    {"AES-256-CCM-8", &prisec_aes_256_ccm_8},
    {"SPECK128-128-CCM-8", &prisec_speck128_128_ccm_8},
    {"SPECK128-192-CCM-8", &prisec_speck128_192_ccm_8},
    {"SPECK128-256-CCM-8", &prisec_speck128_256_ccm_8},
    {"ASCON-AEAD128", &prisec_ascon_aead128},
    {"ACORN-128", &prisec_acorn_128},
};

#define SUITES (sizeof suites / sizeof *suites)

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

/* The mean time to seal and to open. The key protects nothing, so the nonce may repeat. */
static double time_batch(const prisec_suite *suite, size_t length) {
    static uint8_t key[32], data[LONGEST + PRISEC_BLOCK];
    static prisec_cache cache;
    size_t calls = 2 * (BYTES_PER_BATCH / (length + 64) + 1);
    double start = now();
    for (size_t call = 0; call < calls; call++) {
        prisec_job job = {.suite = suite, .key = key, .cache = &cache, .data = data, .length = length};
        job.tail = job.trailer = data;
        job.head_length = 16;
        job.opening = call % 2;
        if (!prisec_run(&job)) {
            fputs("a suite cannot open what it sealed; run make test\n", stderr);
            exit(1);
        }
    }
    return (now() - start) / (double)calls;
}

int main(int count, char **sizes) {
    puts("suite,bytes,sealNanos,openNanos,implementation");
    for (int i = 1; i < count; i++) {
        char *end;
        long length = strtol(sizes[i], &end, 10);
        if (*end || length < 1 || length > LONGEST) {
            fprintf(stderr, "expected a size from 1 to %ld bytes, not %s\n", LONGEST, sizes[i]);
            return 2;
        }
        /* The suites take turns, and each figure is its quickest batch. */
        double best[SUITES];
        for (int round = 0; round < ROUNDS; round++) {
            for (size_t s = 0; s < SUITES; s++) {
                double nanos = time_batch(suites[s].suite, (size_t)length);
                best[s] = round == 0 || nanos < best[s] ? nanos : best[s];
            }
        }
        for (size_t s = 0; s < SUITES; s++) {
            printf("%s,%ld,%.0f,%.0f,prisec-c\n", suites[s].name, length, best[s], best[s]);
        }
    }
    return 0;
}
