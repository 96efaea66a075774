package org.ubipri.prisec.gateway.coap;

import org.ubipri.prisec.gateway.oscore.OscoreVerifier;
import org.ubipri.prisec.gateway.reports.ReportService;

/** What takes the requests that need more than a check of their tag. */
public record RequestHandlers(ReportService reports, OscoreVerifier oscore, RetainedPublisher retained) {}
