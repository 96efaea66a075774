/** The embedded broker's retained values: a log on disk, with an index in memory. */
package org.ubipri.prisec.gateway.broker.retained;
