// Times Crypto++ on request. Each line in, such as "LEA-GCM 16 1024 open" (cipher, key bytes, payload bytes, work),
// is answered with the nanoseconds that one message took. The work is the same as the Java libraries are given.

#include <cryptopp/aes.h>
#include <cryptopp/ccm.h>
#include <cryptopp/chachapoly.h>
#include <cryptopp/gcm.h>
#include <cryptopp/lea.h>
#include <cryptopp/rc6.h>
#include <cryptopp/speck.h>
#include <cryptopp/twofish.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <ctime>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

using namespace CryptoPP;

struct Request {
    std::string cipher;
    size_t keyBytes = 0;
    size_t bytes = 0;
    std::string work;
};

double threadNanos() {
    timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1e9 + now.tv_nsec;
}

// The best batch of half a millisecond within three, as CipherBenchmark times the others.
template <class Work>
double nanosEach(Work work) {
    double least = HUGE_VAL;
    for (const double end = threadNanos() + 3e6; threadNanos() < end;) {
        const long calls = std::max(1.0, 5e5 / least);
        const double start = threadNanos();
        for (long i = 0; i < calls; i++) work();
        const double took = threadNanos() - start;
        if (took > 0) least = std::min(least, took / calls);
    }
    return least;
}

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
    for (Request request; std::cin >> request.cipher >> request.keyBytes >> request.bytes >> request.work;) {
        std::cout << ciphers.at(request.cipher)(request) << std::endl;
    }
}
