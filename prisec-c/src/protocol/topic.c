#include "wire.h"

#if !PRISEC_AVR

size_t prisec_match(const char *filter, const char *topic) {
    const uint8_t *f = (const uint8_t *)filter, *t = (const uint8_t *)topic;
    for (;;) {
        uint8_t wanted = *f++;
        /* Most characters come after NUL, # and +, so they need only the first test. */
        if (wanted > '+' || (wanted != 0 && wanted != '#' && wanted != '+')) {
            if (*t++ == wanted) {
                continue;
            }
            /* "a/#" matches "a". */
            if (*--t != 0 || wanted != '/' || *f != '#') {
                return 0;
            }
        } else if (wanted == 0) {
            size_t length = (size_t)(t - (const uint8_t *)topic);
            return *t == 0 && length <= PRISEC_MAX_TOPIC ? length : 0;
        } else {
            /* A wildcard in the topic stops this too, and then nothing matches it. */
            uint8_t stop = wanted == '+' ? '/' : 0;
            while (*t > '/' || (*t != stop && *t != 0 && *t != '#' && *t != '+')) {
                t++;
            }
        }
    }
}

#endif
