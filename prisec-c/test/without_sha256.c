/* A build with PRISEC_NO_SHA256. */
#include "proven.h"

int main(void) {
    static const uint8_t payload[300];
    restart_proven(PRISEC_EVENTS);
    sent.payload = payload;
    sent.length = 255 - 19;
    CHECK(write() == PRISEC_WAIT && granted(PRISEC_WRITE) && write() == PRISEC_OK && fetch_and_read(0) == PRISEC_OK);
    CHECK(open_bytes(sealed(1) + 1) == PRISEC_TOO_LARGE);
    sent.length++;
    CHECK(write() == PRISEC_TOO_LARGE && frame.length == 0);
    puts("passed");
    return 0;
}
