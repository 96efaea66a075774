/**
 * The embedded broker's retained values: a log on disk with an index in memory, their quota, and their delivery to new
 * subscriptions.
 */
package org.ubipri.prisec.gateway.broker.retained;
