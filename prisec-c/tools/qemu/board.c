/* What firmware needs under QEMU: the host's standard input and output, through semihosting, and the marks. */
#include "counting.h"

#include <semihost.h>
#include <stdio.h>

static int input, output;

__attribute__((constructor)) static void open_console(void) {
    input = sys_semihost_open(":tt", SH_OPEN_R);
    output = sys_semihost_open(":tt", SH_OPEN_W);
}

static int put(char byte, FILE *stream) {
    (void)stream;
    return sys_semihost_write(output, &byte, 1) ? EOF : 0;
}

/* picolibc's own standard input never ends. */
static int get(FILE *stream) {
    static unsigned char buffer[256];
    static size_t at, length;
    (void)stream;
    if (at == length) {
        at = 0;
        length = sizeof buffer - sys_semihost_read(input, buffer, sizeof buffer);
    }
    return length ? buffer[at++] : _FDEV_EOF;
}

static FILE console = FDEV_SETUP_STREAM(put, get, NULL, _FDEV_SETUP_RW);
FILE *const stdin = &console, *const stdout = &console, *const stderr = &console;

/* noipa keeps each at an address of its own. */
__attribute__((noipa)) void start_counting(void) {}
__attribute__((noipa)) void stop_counting(void) {}
__attribute__((noipa)) void report_count(void) {}
