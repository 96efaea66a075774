/** A client that exists before its gateway can be reached. */
package org.ubipri.prisec.spring.internal.client;
