/** The embedded broker's retained values and sessions, as an operator lists and clears them. */
package org.ubipri.prisec.gateway.brokeradmin;
