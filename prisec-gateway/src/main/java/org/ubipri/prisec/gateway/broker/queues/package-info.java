/** The embedded broker's sessions and their queues, with the rights and quotas that decide what goes into them. */
package org.ubipri.prisec.gateway.broker.queues;
