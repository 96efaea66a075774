#include "engine.h"
#include "plain_aes.h"

test_engine engine = {.longest_key = 32};

static bool failing;

static bool fails_now(void) {
    return engine.fails_in && --engine.fails_in == 0;
}

bool prisec_aes_engine_begin(const uint8_t *key, size_t key_bytes) {
    CHECK(!engine.taken);
    plain_aes_load(key, key_bytes);
    engine.taken = !fails_now() && key_bytes <= engine.longest_key;
    engine.misbehaved |= !engine.taken;
    return engine.taken;
}

/* Puts the fault's answer in the output register. */
static void answer_wrongly(const uint8_t in[16]) {
    static const uint8_t no_key[16];
    switch (engine.fault) {
    case WRITES_ZEROS:
    case WRITES_ONES:
        memset(engine.output, engine.fault == WRITES_ONES ? 0xFF : 0, 16);
        break;
    case WRITES_ONE_WORD:
        for (size_t at = 0; at < 16; at += 4) {
            memcpy(engine.output + at, "\xDE\xAD\xBE\xEF", 4);
        }
        break;
    case WRITES_INPUT:
        memcpy(engine.output, in, 16);
        break;
    case REPEATS_ANSWER:
        break;
    case WRITES_WRONG_BIT:
        plain_aes_encrypt(engine.output, in);
        engine.output[15] ^= 1;
        break;
    case LOSES_KEY:
        plain_aes_load(no_key, sizeof no_key);
        plain_aes_encrypt(engine.output, in);
        break;
    default:
        plain_aes_encrypt(engine.output, in);
    }
}

bool prisec_aes_engine_encrypt(uint8_t out[16], const uint8_t in[16]) {
    CHECK(engine.taken && out != in && ((uintptr_t)out | (uintptr_t)in) % sizeof(uint32_t) == 0);
    failing = fails_now() || (failing && engine.lasts);
    if (!failing) {
        plain_aes_encrypt(engine.output, in);
        memcpy(out, engine.output, 16);
        return true;
    }
    uint8_t right[16], before[16];
    plain_aes_encrypt(right, in);
    memcpy(before, engine.output, 16);
    answer_wrongly(in);
    if (engine.fault != WRITES_NOTHING) {
        memcpy(out, engine.fault == ANSWERS_ONE_LATE ? before : engine.output, 16);
    }
    engine.misbehaved |= engine.fault == REPORTS_FAULT || memcmp(out, right, 16) != 0;
    return engine.fault != REPORTS_FAULT;
}

void prisec_aes_engine_end(void) {
    CHECK(engine.taken);
    engine.taken = failing = false;
}
