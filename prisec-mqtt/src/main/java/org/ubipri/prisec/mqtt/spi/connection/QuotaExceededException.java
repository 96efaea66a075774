package org.ubipri.prisec.mqtt.spi.connection;

import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;

/** The broker refused a request with MQTT 5's "quota exceeded", for which there is no {@link Reason} of its own. */
public final class QuotaExceededException extends PrisecException {
    QuotaExceededException(String message) {
        super(Reason.BROKER_REFUSED, message);
    }
}
