/** The client behind every transport: its queues, subscriptions and threads. */
package org.ubipri.prisec.client.internal;
