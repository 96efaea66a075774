/** Finds listener methods, keeps them subscribed, and calls them. */
package org.ubipri.prisec.spring.internal.listener;
