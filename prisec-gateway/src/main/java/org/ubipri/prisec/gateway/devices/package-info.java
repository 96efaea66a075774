/** Devices, their enrolment and credentials, and why they can or cannot use a topic. */
package org.ubipri.prisec.gateway.devices;
