package org.ubipri.prisec.cli.relay;

import java.util.Optional;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.cli.relay.RetainedValues.Side;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.spi.MessageValidity;

/** From the sealed side to the plain one. Each call returns once the plain broker has the message. Thread-safe. */
final class SealedToPlain {
    private final RelayPlan plan;
    private final String device;
    private final PlainBroker plain;
    private final RetainedValues values;
    private final Echoes ownClearings;

    SealedToPlain(RelayPlan plan, String device, PlainBroker plain, RetainedValues values, Echoes ownClearings) {
        this.plan = plan;
        this.device = device;
        this.plain = plain;
        this.values = values;
        this.ownClearings = ownClearings;
    }

    synchronized void open(Message message) {
        String topic = message.topic();
        if (plan.isAvailability(topic)) {
            return;
        }
        if (message.writer().equals(device) && plan.sealed().match(topic)) {
            if (message.retained()) {
                values.note(topic);
            }
            return;
        }
        if (!plan.opened().match(topic)) {
            return;
        }
        MessageValidity validity = MessageValidity.of(message);
        if (message.retained()) {
            values.put(topic, Side.SEALED, message.payload(), validity);
        }
        plain.publish(topic, message.payload(), message.retained(), validity::refusal);
    }

    /** Nothing vouches for an empty payload, so it can do no more than take away a value that was relayed. */
    synchronized void clear(String topic) {
        if (plan.opened().match(topic) && !ownClearings.take(topic, new byte[0]) && values.remove(topic)) {
            plain.publish(topic, new byte[0], true, Optional::empty);
        }
    }

    /** For a plain broker that may have lost its retained values. */
    void restore() {
        try {
            values.topics().forEach(this::restore);
        } catch (PrisecException closed) {
            // The relay is stopping.
        }
    }

    private synchronized void restore(String topic) {
        byte[] payload = values.get(topic, Side.SEALED);
        MessageValidity validity = values.validityOf(topic);
        if (payload != null && validity != null) {
            plain.publish(topic, payload, true, validity::refusal);
        }
    }
}
