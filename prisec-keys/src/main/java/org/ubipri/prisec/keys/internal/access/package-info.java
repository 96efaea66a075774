/** Reads the site for access decisions, chooses suites, and words refusals. */
package org.ubipri.prisec.keys.internal.access;
