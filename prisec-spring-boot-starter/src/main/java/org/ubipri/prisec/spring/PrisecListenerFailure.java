package org.ubipri.prisec.spring;

import org.ubipri.prisec.client.Message;

/**
 * The application event for a message that a {@link PrisecListener} did not handle. It is published on the listener's
 * thread, before the message is acknowledged. PRISEC alone implements this interface.
 */
public interface PrisecListenerFailure {
    /** The bean's name and the method's, as in {@code thermostat.onReading}. */
    String listener();

    Message message();

    /**
     * What the method threw, whose text may quote the payload. If the payload could not be converted or was not valid,
     * it is a {@code MessageConversionException} that quotes nothing.
     */
    Throwable cause();
}
