package org.ubipri.prisec.keys.internal;

/** A filter that one run of a device has registered for, and when it last did. */
public record Observation(long deviceNumber, long run, String filter, long seenAt) {}
