#include "jsonl.h"

static bool quoted;

bool next_field(char name[NAME_BYTES]) {
    int c;
    while ((c = getchar()) != '"') {
        if (c == EOF) {
            return false;
        }
    }
    quoted = true;
    read_text(name, NAME_BYTES);
    while ((c = getchar()) == ':' || c == ' ') {
    }
    quoted = c == '"';
    if (!quoted) {
        ungetc(c, stdin);
    }
    return true;
}

bool next_element(void) {
    int c;
    while ((c = getchar()) != '"' && c != ']') {
        CHECK(c != EOF);
    }
    return quoted = c == '"';
}

static int read_character(void) {
    int c = getchar();
    CHECK(c != EOF);
    if (c == '\\') {
        return getchar();
    }
    return (quoted ? c == '"' : c == ',' || c == '}') ? -1 : c;
}

void read_text(char *text, size_t capacity) {
    size_t length = 0;
    for (int c; (c = read_character()) >= 0;) {
        if (length + 1 < capacity) {
            text[length++] = (char)c;
        }
    }
    text[length] = 0;
}

static int digit(int c) {
    return c > '9' ? c - 'a' + 10 : c - '0';
}

int read_byte(void) {
    int high = read_character();
    return high < 0 ? -1 : digit(high) * 16 + digit(read_character());
}

size_t read_bytes(uint8_t *bytes, size_t capacity) {
    size_t length = 0;
    for (int byte; (byte = read_byte()) >= 0; length++) {
        CHECK(length < capacity);
        bytes[length] = (uint8_t)byte;
    }
    return length;
}

void expect_bytes(const uint8_t *bytes, size_t length) {
    while (length--) {
        CHECK(read_byte() == *bytes++);
    }
    CHECK(read_byte() < 0);
}
