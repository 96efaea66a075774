/* An AES engine for the tests, which can be made to fail. */
#ifndef PRISEC_TEST_ENGINE_H
#define PRISEC_TEST_ENGINE_H

#include "support.h"

/* All but the first report success. A `begin` that meets any of them refuses. */
typedef enum {
    REPORTS_FAULT,
    WRITES_NOTHING,
    WRITES_ZEROS,
    WRITES_ONES,
    WRITES_ONE_WORD,
    WRITES_INPUT,
    REPEATS_ANSWER,
    ANSWERS_ONE_LATE,
    WRITES_WRONG_BIT,
    LOSES_KEY
} engine_fault;

typedef struct {
    /* The call of `begin` or `encrypt` that fails, counted down. 0 for none. */
    unsigned fails_in;
    engine_fault fault;
    /* Whether the fault goes on until `end`. */
    bool lasts;
    /* Set once a fault has had an effect. A stale answer is right if two jobs start with the same key and block. */
    bool misbehaved;
    size_t longest_key;
    bool taken;
    /* The output register, which keeps its value from one job to the next. */
    uint8_t output[16];
} test_engine;

extern test_engine engine;

#endif
