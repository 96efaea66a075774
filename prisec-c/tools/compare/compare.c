/* Seals the same messages with prisec-c's suites and with other libraries, and checks that the bytes agree. Each line
 * of output is a suite, a size and a library. Keys that can be expanded beforehand are, in every library. */
#include "../../test/support.h"
#include "../qemu/counting.h"

#include <bearssl.h>
#include <mbedtls/gcm.h>
#include <monocypher.h>

enum { TAG = 16, LONGEST = 1024 };

/* As long as a message's header and a topic of 17 bytes. */
static uint8_t associated[23], key[32], nonce[12], plaintext[LONGEST];
static uint8_t ours[LONGEST + TAG], theirs[LONGEST + TAG];
static size_t length;

static void report(const char *suite, const char *library) {
    printf("%s %u %s\n", suite, (unsigned)length, library);
    report_count();
}

static void check_peer(const char *suite, const char *library) {
    CHECK(memcmp(ours, theirs, length + TAG) == 0);
    report(suite, library);
}

static void with_prisec(const char *suite) {
    prisec_cache cache = {0};
    prisec_job job = {.suite = suite_named(suite), .key = key, .cache = &cache, .data = ours, .length = length};
    job.tail = associated;
    job.tail_length = sizeof associated;
    memcpy(job.nonce + 4, nonce, sizeof nonce);
    prisec_run(&job);
    memcpy(ours, plaintext, length);
    start_counting();
    prisec_run(&job);
    stop_counting();
    report(suite, "prisec-c");
}

static void with_monocypher(const char *suite) {
    crypto_aead_ctx context;
    memcpy(theirs, plaintext, length);
    start_counting();
    crypto_aead_init_ietf(&context, key, nonce);
    crypto_aead_write(&context, theirs, theirs + length, associated, sizeof associated, theirs, length);
    crypto_wipe(&context, sizeof context);
    stop_counting();
    check_peer(suite, "Monocypher");
}

static void with_bearssl(const char *suite, br_ghash hash, const char *library) {
    br_aes_ct_ctr_keys keys;
    br_gcm_context context;
    br_aes_ct_ctr_init(&keys, key, suite_named(suite)->key_bytes);
    br_gcm_init(&context, &keys.vtable, hash);
    memcpy(theirs, plaintext, length);
    start_counting();
    br_gcm_reset(&context, nonce, sizeof nonce);
    br_gcm_aad_inject(&context, associated, sizeof associated);
    br_gcm_flip(&context);
    br_gcm_run(&context, 1, theirs, length);
    br_gcm_get_tag(&context, theirs + length);
    stop_counting();
    check_peer(suite, library);
}

static void with_mbedtls(const char *suite) {
    mbedtls_gcm_context context;
    mbedtls_gcm_init(&context);
    CHECK(mbedtls_gcm_setkey(&context, MBEDTLS_CIPHER_ID_AES, key, 8U * suite_named(suite)->key_bytes) == 0);
    memcpy(theirs, plaintext, length);
    start_counting();
    mbedtls_gcm_crypt_and_tag(&context, MBEDTLS_GCM_ENCRYPT, length, nonce, sizeof nonce, associated, sizeof associated,
                              theirs, theirs, TAG, theirs + length);
    stop_counting();
    mbedtls_gcm_free(&context);
    check_peer(suite, "MbedTLS");
}

static void fill(uint8_t *bytes, size_t count) {
    while (count--) {
        *bytes++ = (uint8_t)next_random();
    }
}

int main(void) {
    static const char *const gcm[] = {"AES-128-GCM", "AES-256-GCM"};
    fill(associated, sizeof associated);
    fill(key, sizeof key);
    fill(nonce, sizeof nonce);
    fill(plaintext, sizeof plaintext);
    for (length = 16; length <= LONGEST; length *= 4) {
        with_prisec("CHACHA20-POLY1305");
        with_monocypher("CHACHA20-POLY1305");
        for (size_t i = 0; i < 2; i++) {
            with_prisec(gcm[i]);
            with_bearssl(gcm[i], br_ghash_ctmul, "BearSSL-ctmul");
            with_bearssl(gcm[i], br_ghash_ctmul32, "BearSSL-ctmul32");
            with_mbedtls(gcm[i]);
        }
    }
    return 0;
}
