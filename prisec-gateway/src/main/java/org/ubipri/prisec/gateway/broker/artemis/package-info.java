/**
 * Adapts Artemis's settings, names, messages and storage to what PRISEC needs. The names and messages are stored, so
 * their form must not change.
 */
package org.ubipri.prisec.gateway.broker.artemis;
