package org.ubipri.prisec.coap.spi;

import org.eclipse.californium.core.coap.Option;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.option.OpaqueOptionDefinition;
import org.eclipse.californium.core.coap.option.OptionDefinition;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.WireReader;
import org.ubipri.prisec.spi.protocol.WireWriter;

/**
 * The value of the Queue option: which queue an observer is served from, and what that has lost. The counts are totals,
 * so a report that is lost or repeated does no harm.
 *
 * @param id random, and never 0
 * @param dropped the messages that it had and gave up
 * @param breaks the times that it may have missed an unknown number
 */
public record QueueState(long id, long dropped, long breaks) {
    /** Elective, so a client that does not know it passes over it. */
    public static final OptionDefinition OPTION = new OpaqueOptionDefinition(65_000, "Queue", true, 0, 64);
    /** What a client sends until it has heard of a queue. */
    public static final QueueState NONE = new QueueState(0, 0, 0);

    /** Null if the option is absent or malformed. */
    public static @Nullable QueueState in(OptionSet options) {
        Option option = options.getOtherOption(OPTION);
        if (option == null) {
            return null;
        }
        try {
            WireReader in = new WireReader(option.getValue(), 0);
            return new QueueState(in.var(), in.var(), in.var());
        } catch (BadFrameException e) {
            return null;
        }
    }

    public void addTo(OptionSet options) {
        options.addOtherOption(
                OPTION.create(new WireWriter().var(id).var(dropped).var(breaks).toBytes()));
    }
}
