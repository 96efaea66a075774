/* An AES engine for the tests, which can be made to fail. */
#ifndef PRISEC_TEST_ENGINE_H
#define PRISEC_TEST_ENGINE_H

#include "support.h"

/* All but the first report success. A `begin` that meets any of them refuses. */
typedef enum { REPORTS_FAULT, WRITES_NOTHING, WRITES_ZEROS, WRITES_INPUT, WRITES_WRONG_BIT } engine_fault;

typedef struct {
    /* The call of `begin` or `encrypt` that fails, counted down. 0 for none. */
    unsigned fails_in;
    engine_fault fault;
    size_t longest_key;
    bool taken;
} test_engine;

extern test_engine engine;

#endif
