// What the programs that time a native library share. Each line in, such as "LEA-GCM 16 1024 open" (cipher, key bytes,
// payload bytes, work), is answered with the nanoseconds that one message took.

#pragma once

#include <algorithm>
#include <cmath>
#include <ctime>
#include <iostream>
#include <string>

struct Request {
    std::string cipher;
    size_t keyBytes = 0;
    size_t bytes = 0;
    std::string work;
};

inline double threadNanos() {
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

template <class Measure>
void answerRequests(Measure measure) {
    for (Request request; std::cin >> request.cipher >> request.keyBytes >> request.bytes >> request.work;) {
        std::cout << measure(request) << std::endl;
    }
}
