/** Answers the requests that devices send on their links. */
package org.ubipri.prisec.keys.internal.link;
