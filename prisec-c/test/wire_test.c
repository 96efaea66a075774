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

int main(void) {
    only_the_shortest_form_of_64_bits_is_a_number();
    lengths_are_not_cut_to_fit_a_small_chip();
    filters_match_as_in_mqtt();
    puts("passed");
    return 0;
}
