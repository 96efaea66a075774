package org.ubipri.prisec.gateway.coap;

import org.ubipri.prisec.gateway.oscore.OscoreVerifier;
import org.ubipri.prisec.gateway.reports.ReportService;

/** The services that handle reports, OSCORE requests and retained messages for the CoAP server. */
public record RequestHandlers(ReportService reports, OscoreVerifier oscore, RetainedPublisher retained) {}
