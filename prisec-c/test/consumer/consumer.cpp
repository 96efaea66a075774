#include <prisec.h>

#include <cstring>

static uint8_t slots[2][PRISEC_SLOT_BYTES];
static const uint8_t key[16] = {1};
static const prisec_credentials credentials = {&prisec_speck128_128_ccm_8, 1, key, key};
static PRISEC_STATE(1) state;

#ifdef PRISEC_AES_ENGINE
// The library links only with these, though SPECK never calls them.
bool prisec_aes_engine_begin(const uint8_t *, size_t) {
    return false;
}

bool prisec_aes_engine_encrypt(uint8_t[16], const uint8_t[16]) {
    return false;
}

void prisec_aes_engine_end() {}
#endif

int main() {
    auto load = [](uint8_t slot, uint8_t *bytes) { return !!std::memcpy(bytes, slots[slot], PRISEC_SLOT_BYTES); };
    auto store = [](uint8_t slot, const uint8_t *bytes) {
        return !!std::memcpy(slots[slot], bytes, PRISEC_SLOT_BYTES);
    };
    const prisec_device device = {&credentials, load, store, &state, sizeof state, nullptr, nullptr};
    uint8_t bytes[32] = {0};
    prisec_frame frame = {bytes, sizeof bytes, 0};
    bool sealed = prisec_start(&device) == PRISEC_OK && prisec_report(&device, &frame, bytes, 16) == PRISEC_OK;
    return sealed && frame.length == 29 ? 0 : 1;
}
