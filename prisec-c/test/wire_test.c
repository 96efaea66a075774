/* Fields and topics. */
#include "support.h"

static bool reads_as_id(const char *text, size_t length, uint32_t high, uint32_t low) {
    uint8_t bytes[12], again[10];
    prisec_reader in = {memcpy(bytes, text, length), length, {0}};
    if (!prisec_get_id(&in)) {
        return false;
    }
    CHECK(prisec_get_be32(in.number + 1) == high && prisec_get_be32(in.number + 5) == low && in.left == 0);
    CHECK(high || (prisec_put_var(again, low) == again + length && prisec_same_id(again, bytes)));
    return true;
}

static void only_the_shortest_form_of_64_bits_is_a_number(void) {
    CHECK(reads_as_id("\x00", 1, 0, 0));
    CHECK(reads_as_id("\x7F", 1, 0, 127));
    CHECK(reads_as_id("\xAC\x02", 2, 0, 300));
    CHECK(reads_as_id("\xFF\xFF\xFF\xFF\x0F", 5, 0, UINT32_MAX));
    CHECK(reads_as_id("\x80\x80\x80\x80\x10", 5, 1, 0));
    CHECK(reads_as_id("\xEF\x9B\xAF\xCD\xF8\xAC\xD1\x91\x01", 9, 0x01234567, 0x89ABCDEF));
    CHECK(reads_as_id("\xFE\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x01", 10, UINT32_MAX, UINT32_MAX - 1));

    CHECK(!reads_as_id("", 0, 0, 0));
    CHECK(!reads_as_id("\x80", 1, 0, 0));
    CHECK(!reads_as_id("\x81\x00", 2, 0, 0));
    CHECK(!reads_as_id("\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x02", 10, 0, 0));
    CHECK(!reads_as_id("\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x01", 11, 0, 0));
}

static void lengths_are_not_cut_to_fit_a_small_chip(void) {
    uint8_t text[] = {0x81, 0x80, 0x04, 'a'}, with_nul[] = {2, 'a', 0}, counter[] = {0x80, 0x80, 0x80, 0x80, 0x10};
    char out[4];
    CHECK(!prisec_get_text(&(prisec_reader){text, sizeof text, {0}}, out));
    CHECK(!prisec_get_text(&(prisec_reader){with_nul, sizeof with_nul, {0}}, out));
    prisec_reader in = {counter, sizeof counter, {0}};
    prisec_get_var(&in);
    CHECK(!in.at);
}

static void filters_match_as_in_mqtt(void) {
    static const char *const matching[][2] = {{"a/b", "a/b"},          {"a/+", "a/b c"}, {"a/+", "a/"},
                                              {"a/+/b", "a//b"},       {"a/#", "a"},     {"a/#", "a/b/c"},
                                              {"+/#", "k\303\274che"}, {"a b!", "a b!"}};
    static const char *const differing[][2] = {{"a/b", "a/bc"}, {"a/b", "a/"}, {"a/b", "a"},   {"a/+", "a"},
                                               {"a/+", "a/b/"}, {"a/#", "ab"}, {"a/+", "a/+"}, {"a/#", "a/b/#"},
                                               {"+/b", "a+/b"}, {"#", ""},     {"", "a"}};
    for (size_t i = 0; i < sizeof matching / sizeof *matching; i++) {
        CHECK(prisec_match(matching[i][0], matching[i][1]) == strlen(matching[i][1]));
    }
    for (size_t i = 0; i < sizeof differing / sizeof *differing; i++) {
        CHECK(prisec_match(differing[i][0], differing[i][1]) == 0);
    }
    static char longest[PRISEC_MAX_TOPIC + 2];
    CHECK(prisec_match("#", memset(longest, 'a', PRISEC_MAX_TOPIC)) == PRISEC_MAX_TOPIC);
    CHECK(prisec_match("#", memset(longest, 'a', PRISEC_MAX_TOPIC + 1)) == 0);
}

/* A level at a time, for a filter that is well formed and a topic with no wildcard. */
static bool levels_match(const char *filter, const char *topic) {
    size_t wanted = strcspn(filter, "/"), found = strcspn(topic, "/");
    if (*filter == '#') {
        return true;
    }
    if (*filter != '+' && (wanted != found || memcmp(filter, topic, found) != 0)) {
        return false;
    }
    if (!topic[found]) {
        return !filter[wanted] || filter[wanted + 1] == '#';
    }
    return filter[wanted] && levels_match(filter + wanted + 1, topic + found + 1);
}

static bool is_well_formed(const char *filter) {
    for (const char *at = filter; *at; at++) {
        bool starts_level = at == filter || at[-1] == '/';
        if ((*at == '+' || *at == '#') && (!starts_level || (at[1] && (*at == '#' || at[1] != '/')))) {
            return false;
        }
    }
    return true;
}

/* A space comes before the wildcards in ASCII, and a letter after them. */
static const char *spell(char *text, unsigned number) {
    char *end = text;
    for (; number; number = (number - 1) / 5) {
        *end++ = "a /+#"[(number - 1) % 5];
    }
    *end = 0;
    return text;
}

static void all_names_of_up_to_four_characters_match_by_levels(void) {
    enum { NAMES = 5 + 25 + 125 + 625 };
    char filter[5], topic[5];
    for (unsigned i = 1; i <= NAMES; i++) {
        for (unsigned j = 1; j <= NAMES && is_well_formed(spell(filter, i)); j++) {
            bool matches = !strpbrk(spell(topic, j), "+#") && levels_match(filter, topic);
            CHECK(prisec_match(filter, topic) == (matches ? strlen(topic) : 0));
        }
    }
}

/* Sealing gives the same bytes wherever the payload lies, and only in a frame that has room. */
static void a_payload_may_lie_anywhere_in_its_frame(void) {
    static const uint8_t key[16];
    enum { COPIED = 4, TAG = 8 };
    uint8_t bytes[40], expected[40];
    for (uint8_t length = 0; length <= 5; length++) {
        for (uint8_t start = 0; start <= 12; start++) {
            prisec_job job = {.suite = &prisec_speck128_128_ccm_8, .key = key, .length = length, .head = "head"};
            size_t total = (size_t)(COPIED + length + TAG);
            prisec_frame frame = {bytes, total + TAG - 1, 0};
            memcpy((uint8_t *)memset(bytes, start, sizeof bytes) + start, "hello", length);
            prisec_job refused = job;
            CHECK(prisec_seal_into(&refused, &frame, bytes + start, COPIED, 3, 1) == PRISEC_TOO_LARGE && !frame.length);
            frame.capacity++;
            CHECK(prisec_seal_into(&job, &frame, bytes + start, COPIED, 3, 1) == PRISEC_OK);
            CHECK(frame.length == total + TAG && bytes[frame.length] == start);
            CHECK(memcmp(start ? expected : memcpy(expected, bytes, total), bytes, total) == 0);
            job.opening = true;
            CHECK(prisec_run(&job) && memcmp(bytes, "headhello", (size_t)(COPIED + length)) == 0);
        }
    }
}

int main(void) {
    only_the_shortest_form_of_64_bits_is_a_number();
    lengths_are_not_cut_to_fit_a_small_chip();
    filters_match_as_in_mqtt();
    all_names_of_up_to_four_characters_match_by_levels();
    a_payload_may_lie_anywhere_in_its_frame();
    puts("passed");
    return 0;
}
