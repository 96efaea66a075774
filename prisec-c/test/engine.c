#include "engine.h"
#include "plain_aes.h"

test_engine engine = {0, REPORTS_FAULT, 32, false};

static bool fails_now(void) {
    return engine.fails_in && --engine.fails_in == 0;
}

bool prisec_aes_engine_begin(const uint8_t *key, size_t key_bytes) {
    CHECK(!engine.taken);
    plain_aes_load(key, key_bytes);
    return engine.taken = !fails_now() && key_bytes <= engine.longest_key;
}

bool prisec_aes_engine_encrypt(uint8_t out[16], const uint8_t in[16]) {
    CHECK(engine.taken && out != in && ((uintptr_t)out | (uintptr_t)in) % sizeof(uint32_t) == 0);
    uint8_t answer[16];
    plain_aes_encrypt(answer, in);
    bool fails = fails_now();
    if (fails && engine.fault == WRITES_ZEROS) {
        memset(answer, 0, sizeof answer);
    } else if (fails && engine.fault == WRITES_WRONG_BIT) {
        answer[15] ^= 1;
    }
    if (!fails || engine.fault != WRITES_NOTHING) {
        memcpy(out, fails && engine.fault == WRITES_INPUT ? in : answer, sizeof answer);
    }
    return !fails || engine.fault != REPORTS_FAULT;
}

void prisec_aes_engine_end(void) {
    CHECK(engine.taken);
    engine.taken = false;
}
