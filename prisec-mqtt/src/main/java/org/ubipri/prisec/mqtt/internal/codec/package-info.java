/** Writes and reads the packets of MQTT 3.1.1 and MQTT 5. */
package org.ubipri.prisec.mqtt.internal.codec;
