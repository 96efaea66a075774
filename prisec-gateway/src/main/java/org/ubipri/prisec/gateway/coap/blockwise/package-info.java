/** Block-wise transfers (RFC 7959): request bodies that arrive in blocks, and notifications that are fetched in blocks. */
package org.ubipri.prisec.gateway.coap.blockwise;
