/* The conformance kit's current step, read from standard input, and the verdict on its case. */
#ifndef PRISEC_TEST_CONFORMANCE_STEP_H
#define PRISEC_TEST_CONFORMANCE_STEP_H

#include "support.h"

#define VALUE_BYTES 8192
#define BLOB_BYTES 1024

typedef struct {
    uint8_t bytes[BLOB_BYTES];
    size_t length;
} blob;

/* False at the end of the input. */
bool next_step(void);

bool has_field(const char *name);

/* These exit if the step lacks the field. */
const char *text_of(const char *name);
long number_of(const char *name);
blob bytes_of(const char *name);

/* For a step that begins a case. */
void begin_case(void);

/* Fails the case unless it holds. Only the first failure is printed. */
void require(bool holds, const char *problem, const char *detail);

bool case_failed(void);

#endif
