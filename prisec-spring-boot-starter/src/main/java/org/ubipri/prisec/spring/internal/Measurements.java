package org.ubipri.prisec.spring.internal;

import org.ubipri.prisec.client.Rejection;

/** What the starter counts and times. It keeps Micrometer, which is optional, out of the other classes. */
public interface Measurements {
    Measurements NONE = new Measurements() {};

    String SUCCESS = "SUCCESS";

    /** {@code outcome} is {@link #SUCCESS} or the name of a reason. */
    default void published(String outcome, long nanos) {}

    /** {@code outcome} is one of a fixed few words. */
    default void handled(String listener, String outcome, long nanos) {}

    default void rejected(Rejection rejection) {}
}
