package org.ubipri.prisec.gateway.coap;

import org.ubipri.prisec.gateway.oscore.OscoreDoor;
import org.ubipri.prisec.gateway.reports.ReportDesk;

/** What takes the requests whose payloads the gateway seals on a device's behalf. */
public record Doors(ReportDesk reports, OscoreDoor oscore) {}
