/* Runs each suite on secrets that differ, for two tools that look for a dependence on them.
 *
 * Under QEMU, lines with the same label must have the same count and the same addresses; same_traces.awk checks that.
 * Under Valgrind, the secrets count as undefined, so that any branch or address that comes from one is an error.
 * Each tool must also catch the two leaks that are made here on purpose. */
#include "../src/crypto/words.h"
#include "support.h"

#ifdef WITH_VALGRIND
#include <valgrind/memcheck.h>
#define HIDE(bytes, count) (void)VALGRIND_MAKE_MEM_UNDEFINED(bytes, count)
#define start_counting() ((void)0)
#define stop_counting() ((void)0)
#define report(...) ((void)0)
#else
#include "../tools/qemu/counting.h"
#define HIDE(bytes, count) ((void)0)
#define report(...) (printf(__VA_ARGS__), report_count())
#endif

#ifdef PRISEC_AES_ENGINE
#include "plain_aes.h"

/* The stand-in looks secrets up in a table, so only the library's work around it is traced. */
bool prisec_aes_engine_begin(const uint8_t *key, size_t key_bytes) {
    stop_counting();
    plain_aes_load(key, key_bytes);
    start_counting();
    return true;
}

bool prisec_aes_engine_encrypt(uint8_t out[16], const uint8_t in[16]) {
    stop_counting();
    plain_aes_encrypt(out, in);
    start_counting();
    return true;
}

void prisec_aes_engine_end(void) {}
#endif

enum { TRIALS = 6, LENGTH = 83 };

static uint8_t key[32], associated[23], data[LENGTH + 16];
static prisec_cache cache;
static prisec_job job;
static unsigned trial;

/* All zeros, all ones, and then random. */
static void make_secret(uint8_t *bytes, size_t count) {
    for (size_t at = 0; at < count; at++) {
        bytes[at] = (uint8_t)(trial < 2 ? 0U - trial : next_random());
    }
    HIDE(bytes, count);
}

static bool run(const char *what) {
    start_counting();
    bool right = prisec_run(&job);
    stop_counting();
    report("suite-%u-%s-%s\n", job.suite->id, job.cache ? "cached" : "uncached", what);
    (void)what;
    return right;
}

static void use(const prisec_suite *suite, prisec_cache *its_cache) {
    job = (prisec_job){.suite = suite, .key = key, .cache = its_cache, .data = data, .length = LENGTH};
    cache.key = NULL;
    make_secret(key, sizeof key);
    make_secret(data, sizeof data);
    make_secret(associated, sizeof associated);
    make_secret(job.nonce, sizeof job.nonce);
    job.untagged = true;
    run("derives");
    job.untagged = false;
    job.tail = associated;
    job.tail_length = sizeof associated;
    run("seals");
    job.opening = true;
#ifdef WITH_VALGRIND
    /* Whether a tag is right is no secret, and prisec_run branches on it. So this stops short of that. */
    if (its_cache) {
        suite->run(&job);
        prisec_differ(job.secret.tag, data + LENGTH, suite->tag_bytes);
    }
#else
    CHECK(run("opens"));
    job.opening = false;
    run("seals-again");
    job.opening = true;
    data[LENGTH + trial] ^= 1;
    CHECK(!run("rejects"));
#endif
}

static volatile uint8_t table[256];

static void leak_by_address(void) {
    table[0] = table[key[0]];
}

static void leak_by_branch(void) {
    if (key[0] & 1) {
        table[0] = 1;
    }
}

static void leak(void (*how)(void), const char *name) {
    make_secret(key, sizeof key);
    start_counting();
    how();
    stop_counting();
    report("leak-by-%s\n", name);
    (void)name;
}

int main(void) {
    for (trial = 0; trial < TRIALS; trial++) {
        for (const prisec_suite *const *suite = all_suites; *suite; suite++) {
            use(*suite, NULL);
            use(*suite, &cache);
        }
    }
#ifdef WITH_VALGRIND
    CHECK(VALGRIND_COUNT_ERRORS == 0);
#endif
    for (trial = 0; trial < 2; trial++) {
        leak(leak_by_address, "address");
        leak(leak_by_branch, "branch");
    }
#ifdef WITH_VALGRIND
    CHECK(VALGRIND_COUNT_ERRORS == 4);
    puts("no branch or address depends on a secret");
#endif
    return 0;
}
