/* Known answers for the suites, from standard input. Each is run with and without a cache. */
#include "jsonl.h"

static const prisec_suite *suite;
static uint8_t key[32], nonce[16];
static size_t associated, length;

/* The associated data, the data and the tag. The cache borrows the end, where they leave room for it. */
static union {
    uint8_t bytes[1130];
    struct {
        uint8_t used[1130 - sizeof(prisec_cache) - 8];
        prisec_cache cache;
    } parts;
} memory;

#define DATA (memory.bytes + associated)

static bool run(bool opening, prisec_cache *cache, size_t split) {
    prisec_job job;
    memset(&job, 0xA5, sizeof job);
    memcpy(job.nonce, nonce, sizeof nonce);
    job.suite = suite;
    job.key = key;
    job.cache = cache;
    split = split < associated ? split : associated;
    memcpy(job.head, memory.bytes, split);
    job.head_length = (uint8_t)split;
    job.tail = memory.bytes + split;
    job.trailer_length = (uint8_t)((associated - split) % 200 / 2);
    job.tail_length = associated - split - job.trailer_length;
    job.trailer = job.tail + job.tail_length;
    job.untagged = false;
    job.data = DATA;
    job.length = length;
    job.opening = opening;
    return prisec_run(&job);
}

static uint32_t digest(void) {
    uint32_t sum = 0;
    for (size_t i = 0; i < length; i++) {
        sum = sum * 33 + DATA[i];
    }
    return sum;
}

/* The sealed bytes are right by now. Opening them in every other way shows that those ways agree. */
static void open_in_other_ways(uint32_t plaintext) {
    prisec_cache *cache = associated + length + 16 <= sizeof memory.parts.used ? &memory.parts.cache : NULL;
    if (cache) {
        memset(cache, 0, sizeof *cache);
    }
    CHECK(run(true, cache, 3) && digest() == plaintext);
    CHECK(run(false, cache, PRISEC_MAX_HEAD));
    CHECK(run(true, NULL, 0) && digest() == plaintext);
    CHECK(run(false, cache, 0));

    uint32_t flip = next_random();
    memory.bytes[(flip >> 3) % (associated + length + suite->tag_bytes)] ^= (uint8_t)(1 << flip % 8);
    CHECK(!run(true, cache, 0));
    for (size_t i = 0; i < length; i++) {
        CHECK(DATA[i] == 0);
    }
}

int main(void) {
    char name[NAME_BYTES];
    unsigned count = 0;
    uint32_t plaintext = 0, suites_seen = 0;
    while (next_field(name)) {
        if (IS(name, "suite")) {
            read_text(name, sizeof name);
            suite = suite_named(name);
        } else if (!suite || IS(name, "source")) {
            read_text(name, 1);
        } else if (IS(name, "key")) {
            CHECK(read_bytes(key, sizeof key) == suite->key_bytes);
        } else if (IS(name, "nonce")) {
            size_t got = read_bytes(nonce, sizeof nonce);
            memmove(nonce + sizeof nonce - got, nonce, got);
        } else if (IS(name, "aad")) {
            associated = read_bytes(memory.bytes, sizeof memory - 16);
        } else if (IS(name, "plaintext")) {
            length = read_bytes(DATA, sizeof memory - 16 - associated);
            plaintext = digest();
            CHECK(run(false, NULL, 0));
        } else if (IS(name, "ciphertext")) {
            expect_bytes(DATA, length);
        } else {
            CHECK(IS(name, "tag"));
            expect_bytes(DATA + length, suite->tag_bytes);
            open_in_other_ways(plaintext);
            suites_seen |= (uint32_t)1 << suite->id;
            count++;
        }
    }
    for (const prisec_suite *const *each = all_suites; *each; each++) {
        CHECK(suites_seen >> (*each)->id & 1);
    }
    printf("%u known answers\n", count);
    return 0;
}
