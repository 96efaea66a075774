/** What a controller reads of a request: its caller, query, body and preconditions. */
package org.ubipri.prisec.gateway.web.request;
