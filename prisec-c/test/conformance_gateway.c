#include "conformance_gateway.h"

#include "peer.h"

#define RULES 64
#define REQUESTS 1000

static const uint8_t up_key[32] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                   16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
static const uint8_t down_key[32] = {32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47,
                                     48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63};
const prisec_credentials kit_credentials = {&prisec_aes_256_gcm, 7, up_key, down_key};

typedef struct {
    blob request, reply, rest;
    bool silent, has_age;
    long born, delay;
    char forge[16];
} rule;

static rule rules[RULES];
static blob requests[REQUESTS];
static reply replies[REQUESTS];
static size_t rule_count, request_count, reply_count, marked;
static prisec_link last;
static bool needs_new_run;

void reset_gateway(void) {
    rule_count = request_count = reply_count = marked = 0;
}

void expect_new_run(void) {
    needs_new_run = true;
}

void add_rule(void) {
    CHECK(rule_count < RULES);
    rule *added = &rules[rule_count++];
    *added = (rule){.request = bytes_of("request"), .silent = !has_field("reply"), .has_age = has_field("born")};
    if (!added->silent) {
        added->reply = bytes_of("reply");
    }
    if (added->has_age) {
        added->born = number_of("born");
        added->rest = bytes_of("rest");
    }
    added->delay = has_field("delay") ? number_of("delay") : 0;
    if (has_field("forge")) {
        const char *forge = text_of("forge");
        require(IS(forge, "tag") || IS(forge, "run") || IS(forge, "sequence"), "unknown forgery", forge);
        snprintf(added->forge, sizeof added->forge, "%s", forge);
    }
}

static bool begins_with(const blob *whole, const blob *prefix) {
    return whole->length >= prefix->length && memcmp(whole->bytes, prefix->bytes, prefix->length) == 0;
}

static blob seal_answer(const rule *by, prisec_link header, uint32_t now) {
    blob frame = by->reply;
    if (by->has_age) {
        uint8_t *end = prisec_put_var(frame.bytes + frame.length, now - (uint32_t)by->born);
        memcpy(end, by->rest.bytes, by->rest.length);
        frame.length = (size_t)(end - frame.bytes) + by->rest.length;
    }
    frame.length = seal_reply(frame.bytes, frame.length, &kit_credentials, header.run ^ IS(by->forge, "run"),
                              header.sequence ^ IS(by->forge, "sequence"));
    /* Two sequences that differ in their lowest bit are equally long. */
    prisec_put_var(frame.bytes + 1, header.sequence);
    if (IS(by->forge, "tag")) {
        frame.bytes[frame.length - 1] ^= 0xFF;
    }
    return frame;
}

void take_request(prisec_frame *request, uint32_t now) {
    CHECK(request_count < REQUESTS);
    prisec_link header;
    blob *plaintext = &requests[request_count++];
    plaintext->length = open_request(request->bytes, request->length, &kit_credentials, &header);
    memcpy(plaintext->bytes, request->bytes, plaintext->length);

    /* The run is a boot counter, so a new one is a higher one. */
    bool follows = !needs_new_run && header.run == last.run && header.sequence == last.sequence + 1;
    require(follows || header.run > last.run, "a request has", "neither the next sequence nor a new run");
    last = header;
    needs_new_run = false;

    size_t newest = rule_count;
    while (newest && !begins_with(plaintext, &rules[newest - 1].request)) {
        newest--;
    }
    if (newest && !rules[newest - 1].silent) {
        const rule *by = &rules[newest - 1];
        replies[reply_count++] = (reply){.frame = seal_answer(by, header, now),
                                         .due_at = now + (uint32_t)by->delay,
                                         .to_listen = plaintext->bytes[0] == PRISEC_LISTEN};
    }
}

const reply *next_reply(uint32_t now) {
    for (reply *next = replies; next < replies + reply_count; next++) {
        if (!next->sent && next->due_at <= now) {
            next->sent = true;
            return next;
        }
    }
    return NULL;
}

void repeat_replies(void) {
    for (size_t i = 0; i < reply_count; i++) {
        replies[i].sent = false;
    }
}

void mark_requests(void) {
    marked = request_count;
}

void count_requests(void) {
    blob prefix = bytes_of("request");
    long count = 0;
    for (size_t i = marked; i < request_count; i++) {
        count += begins_with(&requests[i], &prefix);
    }
    require(count >= number_of("least"), "too few requests begin with", text_of("request"));
    require(!has_field("most") || count <= number_of("most"), "too many requests begin with", text_of("request"));
}
