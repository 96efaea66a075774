/* Stands in for the gateway's header in firmware that is only measured. MEASURED and KEY_BYTES come from the build. */
#include <prisec.h>

static const uint8_t up_key[KEY_BYTES] = {1, 2, 3}, down_key[KEY_BYTES] = {4, 5, 6};
static const prisec_credentials prisec_issued = {&MEASURED, 300, up_key, down_key};
