#include "link.h"

/* The last sequence that takes two bytes. */
#define LAST_SHORT_SEQUENCE 16383U

void prisec_stop(const prisec_device *device) {
    prisec_wipe(device->state, device->state_bytes);
    if (device->cache) {
        prisec_wipe(device->cache, sizeof *device->cache);
    }
}

prisec_status prisec_start(const prisec_device *device) {
    if (device->state_bytes < sizeof(prisec_link)) {
        return PRISEC_NOT_STARTED;
    }
    prisec_stop(device);
#ifdef PRISEC_AES_ENGINE
    const prisec_suite *const *next = device->suites;
    for (const prisec_suite *suite = device->credentials->suite; suite; suite = next ? *next++ : NULL) {
        if (!prisec_engine_serves(suite)) {
            return PRISEC_ENGINE_FAILED;
        }
    }
#endif
    return prisec_next_run(device);
}

uint8_t prisec_request_header(uint8_t *out, const prisec_device *device, uint32_t sequence) {
    const prisec_link *link = device->state;
    out[0] = PRISEC_REQUEST;
    uint8_t *end = prisec_put_var(prisec_put_var(out + 1, device->credentials->number), link->run);
    return (uint8_t)(prisec_put_var(end, sequence) - out);
}

prisec_status prisec_request(const prisec_device *device, prisec_frame *frame, uint8_t type, const uint8_t *fields,
                             size_t length) {
    prisec_link *link = device->state;
    frame->length = 0;
    if (device->state_bytes < sizeof *link || link->run == 0 || link->sequence == UINT32_MAX) {
        return PRISEC_NOT_STARTED;
    }
    prisec_job job;
    prisec_wipe(&job, sizeof job);
    prisec_put_be32(job.nonce + 8, link->run);
    prisec_put_be32(job.nonce + 12, ++link->sequence);
    job.suite = device->credentials->suite;
    job.key = device->credentials->up_key;
    job.cache = device->cache;
    job.length = length;
    job.head_length = prisec_request_header(job.head, device, link->sequence);
    job.head[job.head_length] = type;
    return prisec_seal_into(&job, frame, fields, (uint8_t)(job.head_length + 1), job.head_length, 0);
}

prisec_status prisec_report(const prisec_device *device, prisec_frame *frame, const uint8_t *payload, size_t length) {
    const prisec_link *link = device->state;
    /* A writer or a reader keeps its run, since its requests may await replies. */
    if (device->state_bytes == sizeof *link && link->sequence >= LAST_SHORT_SEQUENCE &&
        prisec_next_run(device) != PRISEC_OK) {
        frame->length = 0;
        return PRISEC_STORAGE_FAILED;
    }
    return prisec_request(device, frame, PRISEC_REPORT, payload, length);
}
