/** Who may call a route: bearer tokens, scopes, and the throttle on wrong tokens. */
package org.ubipri.prisec.gateway.web.security;
