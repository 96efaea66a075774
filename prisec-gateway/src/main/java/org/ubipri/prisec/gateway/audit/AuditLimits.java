package org.ubipri.prisec.gateway.audit;

import java.time.Duration;

/** An event goes when it is older than {@code age}, or is not among the newest {@code events} of its category. */
public record AuditLimits(Duration age, long events) {}
