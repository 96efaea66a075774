#include "words.h"

#if !PRISEC_AVR

void prisec_wipe_words(uint32_t *secret, size_t bytes) {
    volatile uint32_t *word = secret + bytes / 4;
    do {
        *--word = 0;
    } while (word != secret);
}

void prisec_load_block(uint32_t block[4], const uint8_t *bytes, size_t length) {
    if (length >= PRISEC_BLOCK) {
        block[0] = prisec_load32(bytes);
        block[1] = prisec_load32(bytes + 4);
        block[2] = prisec_load32(bytes + 8);
        block[3] = prisec_load32(bytes + 12);
        return;
    }
    block[0] = block[1] = block[2] = block[3] = 0;
    while (length--) {
        block[length / 4] = block[length / 4] << 8 | bytes[length];
    }
}

void prisec_store_block(uint8_t *bytes, const uint32_t block[4]) {
    for (size_t i = 0; i < 4; i++) {
        prisec_store32(bytes + 4 * i, block[i]);
    }
}

void prisec_xor_words(uint8_t *into, const uint32_t *words, size_t length) {
    const uint32_t *end = words + length / 4;
    for (; words != end; into += 4) {
        prisec_store32(into, prisec_load32(into) ^ *words++);
    }
    for (length %= 4; length--;) {
        into[length] ^= (uint8_t)(*words >> 8 * length);
    }
}

void prisec_absorb_associated(const prisec_job *job, bool counted, prisec_absorb *absorb, void *mac) {
    const uint8_t *const parts[] = {job->head, job->tail, job->trailer};
    const size_t lengths[] = {job->head_length, job->tail_length, job->trailer_length};
    size_t total = prisec_associated_length(job), filled = counted && total ? 2 : 0;
    uint8_t bytes[PRISEC_BLOCK];
    uint32_t block[4];
    bytes[0] = (uint8_t)(total >> 8);
    bytes[1] = (uint8_t)total;
    for (size_t part = 0; part < 3; part++) {
        const uint8_t *from = parts[part];
        for (size_t left = lengths[part]; left;) {
            size_t count = prisec_up_to((uint_fast8_t)(PRISEC_BLOCK - filled), left);
            memcpy(bytes + filled, from, count);
            from += count;
            left -= count;
            if ((filled += count) == PRISEC_BLOCK) {
                prisec_load_block(block, bytes, filled);
                absorb(mac, block);
                filled = 0;
            }
        }
    }
    if (filled) {
        prisec_load_block(block, bytes, filled);
        absorb(mac, block);
    }
}

void prisec_absorb_ciphertext(const prisec_job *job, prisec_absorb *absorb, void *mac) {
    uint32_t block[4];
    for (size_t left = job->length; left; left -= prisec_up_to(PRISEC_BLOCK, left)) {
        prisec_load_block(block, job->data + (job->length - left), left);
        absorb(mac, block);
    }
}

void prisec_number_block(uint32_t block[4], const uint32_t start[4], size_t number) {
    block[0] = start[0];
    block[1] = start[1];
    block[2] = start[2];
    block[3] = start[3] | (uint32_t)(number & 0xFF00) << 8 | (uint32_t)number << 24;
}

void prisec_add_keystream(prisec_job *job, size_t offset, const uint32_t start[4], size_t number) {
    uint32_t pair[8];
    for (; offset < job->length; number += 2) {
        size_t count = prisec_up_to(sizeof pair, job->length - offset);
        prisec_number_block(pair, start, number);
        prisec_number_block(pair + 4, start, number + 1);
        job->suite->encrypt(pair, count > PRISEC_BLOCK ? 2 : 1, job);
        prisec_xor_words(job->data + offset, pair, count);
        offset += count;
    }
    prisec_wipe_words(pair, sizeof pair);
}

#endif
