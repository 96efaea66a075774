package org.ubipri.prisec.keys.spi.site;

import org.ubipri.prisec.access.EnvironmentType;

/** A place that UbiPri knows. */
public record Environment(String id, EnvironmentType type) {}
