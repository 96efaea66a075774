#include "../prisec.h"

#define NAME(status)                                                                                                   \
    case PRISEC_##status:                                                                                              \
        return #status

const char *prisec_status_name(prisec_status status) {
    switch (status) {
        NAME(OK);
        NAME(DENIED);
        NAME(NO_CHANNEL);
        NAME(NO_SUITE);
        NAME(UNKNOWN_KEY);
        NAME(REVOKED);
        NAME(BEFORE_JOIN);
        NAME(BUSY);
        NAME(MALFORMED);
        NAME(NEEDS_PROOF);
        NAME(BAD_PROOF);
        NAME(WAIT);
        NAME(IDLE);
        NAME(LISTENING);
        NAME(RIGHTS_CHANGED);
        NAME(NOT_SEALED);
        NAME(UNSUPPORTED_VERSION);
        NAME(BAD_TAG);
        NAME(WRONG_TOPIC);
        NAME(DUPLICATE);
        NAME(TOO_OLD);
        NAME(NOT_RETAINABLE);
        NAME(UNEXPECTED);
        NAME(NOT_STARTED);
        NAME(STORAGE_FAILED);
        NAME(TOO_LARGE);
        NAME(BAD_TOPIC);
        NAME(NAME_TOO_LONG);
        NAME(ENGINE_FAILED);
    }
    return "?";
}
