#include "../src/crypto/sha256.h"
#include "support.h"

/* Hashes 0 to 199 bytes that count up from 0, so that the padding falls everywhere in a block, and then all those
 * hashes, each twice. Python's hashlib gave the answer. */
int main(void) {
    static const uint8_t expected[] = {0x8D, 0x3E, 0xB5, 0x13, 0x6F, 0x61, 0x6A, 0xE9, 0xCE, 0x5A, 0x7F,
                                       0x7E, 0x01, 0x4F, 0xBD, 0x69, 0x40, 0xA1, 0x1B, 0x36, 0xA3, 0xD8,
                                       0x38, 0x39, 0x1B, 0xC7, 0x00, 0x76, 0xED, 0x57, 0x10, 0x38};
    prisec_sha256 all, one;
    uint8_t digest[PRISEC_SHA256_BYTES];
    prisec_sha256_begin(&all);
    for (uint8_t length = 0; length < 200; length++) {
        prisec_sha256_begin(&one);
        for (uint8_t byte = 0; byte < length; byte++) {
            prisec_sha256_add(&one, &byte, 1);
        }
        prisec_sha256_end(digest, &one);
        prisec_sha256_add(&all, digest, sizeof digest);
        prisec_sha256_add(&all, digest, sizeof digest);
    }
    prisec_sha256_end(digest, &all);
    CHECK(memcmp(digest, expected, sizeof digest) == 0);
    puts("passed");
    return 0;
}
