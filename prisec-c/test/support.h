/* What the tests share. They run on the host and on the simulated ATmega328P, so they are sparing with RAM. */
#ifndef PRISEC_TEST_SUPPORT_H
#define PRISEC_TEST_SUPPORT_H

#include "../src/protocol/keys.h"

#include <stdio.h>

#ifdef __AVR__
#include <avr/pgmspace.h>
#define CHECK(condition) check((condition), __LINE__, "")
#define IS(text, constant) (strcmp_P(text, PSTR(constant)) == 0)
#else
#define CHECK(condition) check((condition), __LINE__, __FILE__ ": " #condition)
#define IS(text, constant) (strcmp(text, constant) == 0)
#endif

/* Exits with 1 unless it holds. */
void check(bool holds, int line, const char *what);

extern const prisec_suite *const all_suites[];

/* NULL for a suite that the library lacks. */
const prisec_suite *suite_named(const char *name);

/* Storage for a boot counter. */
extern uint8_t slots[2][PRISEC_SLOT_BYTES];
bool load_slot(uint8_t slot, uint8_t *bytes);
bool store_slot(uint8_t slot, const uint8_t *bytes);

/* Repeats from run to run. */
uint32_t next_random(void);

#endif
