package org.ubipri.prisec.selection.internal.cost;

/**
 * One suite's cost in one study.
 *
 * @param perKey what is paid once for a key, where the source tells that apart from the cost of a message
 * @param estimatedFrom what stands in for a measurement of the suite itself, or empty
 */
public record Cost(Curve curve, double perKey, String locator, String estimatedFrom) {}
