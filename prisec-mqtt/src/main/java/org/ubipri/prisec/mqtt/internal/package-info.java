/** The transport over an application's own Paho client, and the buffer that a client with one connection needs. */
package org.ubipri.prisec.mqtt.internal;
