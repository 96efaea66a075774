/** Fetches a device's credentials from the gateway with an enrolment code, for use over MQTT or CoAP. */
package org.ubipri.prisec.mqtt.enrolment;
