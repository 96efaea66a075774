package org.ubipri.prisec.client.internal.keys;

import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.MessageCipher;

/** The gateway's word on one message, for a reader that cannot check the proof itself. */
public final class ProofCheck {
    private static final long BUSY_PAUSE_MILLIS = 200;

    /** An answer counts only for the key that it was asked under. */
    private @Nullable MessageCipher key;

    private LinkClient.@Nullable Call call;
    private @Nullable Reason refusal;

    /** Asks once for each key. A message whose tag is wrong is refused without asking. */
    @SuppressWarnings("ReferenceEquality") // two keys can have one id
    void start(LinkClient link, MessageCipher under, Envelope envelope, String topic, byte[] binding) {
        if (key != under) {
            cancel();
            key = under;
            refusal = null;
            try {
                askAt(link.now(), link, under.checkFor(envelope, topic, binding));
            } catch (BadFrameException e) {
                refusal = e.reason();
            }
        }
    }

    /** False while the answer is awaited. */
    boolean hasPassed() throws BadFrameException {
        if (refusal != null) {
            throw new BadFrameException(refusal);
        }
        return key != null && call == null;
    }

    public boolean isPending() {
        return call != null;
    }

    /** For a message that is given up. */
    public void cancel() {
        if (call != null) {
            call.cancel();
            call = null;
            key = null;
        }
    }

    private void askAt(long notBefore, LinkClient link, LinkRequest.Check request) {
        call = link.askAt(notBefore, request, (reply, sentAt) -> {
            call = null;
            if (reply instanceof LinkReply.Refused refused && refused.reason() == Reason.BUSY) {
                askAt(link.now() + BUSY_PAUSE_MILLIS, link, request);
            } else if (reply instanceof LinkReply.Refused refused) {
                refusal = refused.reason();
            }
        });
    }
}
