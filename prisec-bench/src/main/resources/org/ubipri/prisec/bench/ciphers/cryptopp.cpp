// Times Crypto++ on request. The work is the same as the Java libraries are given.

#include <cryptopp/aes.h>
#include <cryptopp/ccm.h>
#include <cryptopp/chachapoly.h>
#include <cryptopp/gcm.h>
#include <cryptopp/lea.h>
#include <cryptopp/rc6.h>
#include <cryptopp/speck.h>
#include <cryptopp/twofish.h>

#include <cstring>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "timing.h"

using namespace CryptoPP;

template <class Mode, int nonceBytes = 12, size_t tagBytes = 16>
double measure(const Request& request) {
    const size_t bytes = request.bytes;
    std::vector<byte> key(request.keyBytes, 1), aad(16, 2), plain(bytes, 3), sealed(bytes), tag(tagBytes);
    byte nonce[nonceBytes] = {};
    word64 counter = 0;

    typename Mode::Encryption sealer;
    sealer.SetKeyWithIV(key.data(), key.size(), nonce, nonceBytes);
    const auto seal = [&] {
        std::memcpy(nonce, &++counter, sizeof counter);
        sealer.EncryptAndAuthenticate(sealed.data(), tag.data(), tagBytes, nonce, nonceBytes, aad.data(), aad.size(),
                                      plain.data(), bytes);
    };
    if (request.work == "seal") return nanosEach(seal);

    seal();
    typename Mode::Decryption opener;
    opener.SetKeyWithIV(key.data(), key.size(), nonce, nonceBytes);
    return nanosEach([&] {
        if (!opener.DecryptAndVerify(plain.data(), tag.data(), tagBytes, nonce, nonceBytes, aad.data(), aad.size(),
                                     sealed.data(), bytes)) {
            throw std::runtime_error(request.cipher + " did not open what it sealed");
        }
    });
}

int main() {
    const std::map<std::string, double (*)(const Request&)> ciphers{
        {"AES-GCM", measure<GCM<AES>>},
        {"RC6-GCM", measure<GCM<RC6>>},
        {"TWOFISH-GCM", measure<GCM<Twofish>>},
        {"SPECK128-GCM", measure<GCM<SPECK128>>},
        {"LEA-GCM", measure<GCM<LEA>>},
        {"CHACHA20-POLY1305", measure<ChaCha20Poly1305>},
        {"AES-CCM-8", measure<CCM<AES, 8>, 13, 8>},
        {"SPECK128-CCM-8", measure<CCM<SPECK128, 8>, 13, 8>},
    };
    answerRequests([&](const Request& request) { return ciphers.at(request.cipher)(request); });
}
