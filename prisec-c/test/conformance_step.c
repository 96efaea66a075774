#include "conformance_step.h"

#include "jsonl.h"

#include <stdlib.h>

#define FIELDS 10

static struct {
    char name[NAME_BYTES], value[VALUE_BYTES];
} fields[FIELDS];
static size_t field_count;

static char case_name[64];
static unsigned step_number;
static bool failed;

/* A step ends where the name of the next one's first field has been read. */
bool next_step(void) {
    static char name[NAME_BYTES];
    bool more = name[0] || next_field(name);
    for (field_count = 0; more && !(field_count && IS(name, "step")); more = next_field(name)) {
        CHECK(field_count < FIELDS);
        strcpy(fields[field_count].name, name);
        read_text(fields[field_count].value, VALUE_BYTES);
        CHECK(strlen(fields[field_count++].value) < VALUE_BYTES - 1);
        name[0] = 0;
    }
    step_number++;
    return field_count != 0;
}

static const char *find(const char *name) {
    for (size_t i = 0; i < field_count; i++) {
        if (IS(fields[i].name, name)) {
            return fields[i].value;
        }
    }
    return NULL;
}

bool has_field(const char *name) {
    return find(name) != NULL;
}

const char *text_of(const char *name) {
    CHECK(has_field(name));
    return find(name);
}

long number_of(const char *name) {
    return strtol(text_of(name), NULL, 10);
}

blob bytes_of(const char *name) {
    blob value = {{0}, 0};
    for (const char *hex = text_of(name); *hex; hex += 2) {
        CHECK(value.length < BLOB_BYTES && hex[1] && sscanf(hex, "%2hhx", &value.bytes[value.length++]) == 1);
    }
    return value;
}

void begin_case(void) {
    snprintf(case_name, sizeof case_name, "%s", text_of("name"));
    step_number = 0;
    failed = false;
}

void require(bool holds, const char *problem, const char *detail) {
    if (!holds && !failed) {
        printf("FAILED %s, step %u: %s %s\n", case_name, step_number, problem, detail);
        failed = true;
    }
}

bool case_failed(void) {
    return failed;
}
