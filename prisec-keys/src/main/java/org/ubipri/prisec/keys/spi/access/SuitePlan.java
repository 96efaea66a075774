package org.ubipri.prisec.keys.spi.access;

import org.ubipri.prisec.suite.Suite;

/**
 * The suite of a writer's next key.
 *
 * @param why whole sentences, which name the device that decided it
 */
public record SuitePlan(Suite suite, String why) {}
