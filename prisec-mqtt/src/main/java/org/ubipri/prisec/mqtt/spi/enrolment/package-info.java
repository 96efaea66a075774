/** The text that invites a device to enrol, and the call that answers it. */
@ModuleApi
package org.ubipri.prisec.mqtt.spi.enrolment;

import org.ubipri.prisec.spi.ModuleApi;
