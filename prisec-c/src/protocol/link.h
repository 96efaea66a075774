/* The device's end of the link: its run, its sequence, and the sealing of requests. */
#ifndef PRISEC_LINK_H
#define PRISEC_LINK_H

#include "wire.h"

/* Takes the next run from the boot counter. The run is 0, which seals nothing, unless this succeeds. */
prisec_status prisec_next_run(const prisec_device *device);

#define PRISEC_MAX_REQUEST_HEADER 16

/* Returns the header's length. */
uint8_t prisec_request_header(uint8_t *out, const prisec_device *device, uint32_t sequence);

/* Seals a request under the next sequence. Its fields may lie in the frame. */
prisec_status prisec_request(const prisec_device *device, prisec_frame *frame, uint8_t type, const uint8_t *fields,
                             size_t length);

#endif
