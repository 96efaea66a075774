// Times OpenSSL on request. The work is the same as the Java libraries are given: the key is set once, and each message
// sets only its nonce.

#include <openssl/evp.h>

#include <cstdint>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "timing.h"

using Bytes = std::vector<unsigned char>;
using Context = std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)>;

void check(int result) {
    if (result <= 0) throw std::runtime_error("OpenSSL refused a call, or did not open what it sealed");
}

Context withKey(const Request& request, bool sealing) {
    const std::string name =
        request.cipher == "AES-GCM" ? "aes-" + std::to_string(8 * request.keyBytes) + "-gcm" : "chacha20-poly1305";
    const Bytes key(request.keyBytes, 1);
    Context context(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
    check(EVP_CipherInit_ex(context.get(), EVP_get_cipherbyname(name.c_str()), nullptr, key.data(), nullptr, sealing));
    return context;
}

double measure(const Request& request) {
    Bytes nonce(12), aad(16, 2), plain(request.bytes, 3), sealed(request.bytes), tag(16);
    uint64_t counter = 0;
    int written = 0;
    const auto crypt = [&](const Context& context, const Bytes& in, Bytes& out) {
        check(EVP_CipherInit_ex(context.get(), nullptr, nullptr, nullptr, nonce.data(), -1));
        check(EVP_CipherUpdate(context.get(), nullptr, &written, aad.data(), aad.size()));
        check(EVP_CipherUpdate(context.get(), out.data(), &written, in.data(), in.size()));
    };

    const Context sealer = withKey(request, true);
    const auto seal = [&] {
        std::memcpy(nonce.data(), &++counter, sizeof counter);
        crypt(sealer, plain, sealed);
        check(EVP_CipherFinal_ex(sealer.get(), sealed.data() + written, &written));
        check(EVP_CIPHER_CTX_ctrl(sealer.get(), EVP_CTRL_AEAD_GET_TAG, tag.size(), tag.data()));
    };
    if (request.work == "seal") return nanosEach(seal);

    seal();
    const Context opener = withKey(request, false);
    return nanosEach([&] {
        crypt(opener, sealed, plain);
        check(EVP_CIPHER_CTX_ctrl(opener.get(), EVP_CTRL_AEAD_SET_TAG, tag.size(), tag.data()));
        check(EVP_CipherFinal_ex(opener.get(), plain.data() + written, &written));
    });
}

int main() {
    answerRequests(measure);
}
