package org.ubipri.prisec.coap.spi;

import java.util.Set;
import org.eclipse.californium.core.coap.Message;
import org.eclipse.californium.core.coap.Option;
import org.eclipse.californium.core.coap.OptionNumberRegistry;
import org.eclipse.californium.core.coap.option.MapBasedOptionRegistry;
import org.eclipse.californium.core.coap.option.OptionRegistry;
import org.eclipse.californium.core.coap.option.StandardOptionRegistry;
import org.eclipse.californium.core.network.serialization.UdpDataParser;
import org.eclipse.californium.elements.util.DatagramReader;
import org.jspecify.annotations.Nullable;

/**
 * Treats an option that is repeated or has a wrong length as an unknown one (RFC 7252, 5.4.3 and 5.4.5): a critical one
 * fails the message, and an elective one is skipped. Californium would keep the last repeat, and fail on either length.
 * Not thread-safe.
 */
public final class MessageParser extends UdpDataParser {
    private static final OptionRegistry OPTIONS =
            new MapBasedOptionRegistry(StandardOptionRegistry.STANDARD_OPTIONS, QueueState.OPTION);

    /** Q-Block1 and Q-Block2, which Californium can parse and nothing here acts on. */
    private static final Set<Integer> NOT_IMPLEMENTED = Set.of(19, 31);

    private int previousNumber;

    public MessageParser() {
        super(true, OPTIONS);
    }

    @Override
    public void parseOptionsAndPayload(DatagramReader reader, Message message) {
        previousNumber = -1;
        super.parseOptionsAndPayload(reader, message);
    }

    @Override
    public @Nullable Option createOption(int code, int number, byte[] value) {
        Option option = recognised(code, number, value);
        previousNumber = number;
        if (option == null && OptionNumberRegistry.isCritical(number)) {
            throw new IllegalArgumentException("the critical option " + number + " is unknown, repeated or malformed");
        }
        return option;
    }

    private @Nullable Option recognised(int code, int number, byte[] value) {
        try {
            Option option = NOT_IMPLEMENTED.contains(number) ? null : super.createOption(code, number, value);
            return option != null
                            && number == previousNumber
                            && option.getDefinition().isSingleValue()
                    ? null
                    : option;
        } catch (IllegalArgumentException malformed) {
            return null;
        }
    }
}
