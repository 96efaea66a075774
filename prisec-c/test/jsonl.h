/* Reads flat JSON objects from standard input a field at a time, since a line may not fit in an AVR's RAM. */
#ifndef PRISEC_TEST_JSONL_H
#define PRISEC_TEST_JSONL_H

#include "support.h"

#define NAME_BYTES 20

/* False at the end of the input. One of the functions below must then take the value. */
bool next_field(char name[NAME_BYTES]);

/* A string, number or boolean as text, cut to fit. */
void read_text(char *text, size_t capacity);

/* For a value that is an array of strings: false at its end. One of these functions must take each element. */
bool next_element(void);

/* The next byte of a value in hex, or -1 at its end. */
int read_byte(void);

size_t read_bytes(uint8_t *bytes, size_t capacity);

/* Checks the value against these bytes. */
void expect_bytes(const uint8_t *bytes, size_t length);

#endif
