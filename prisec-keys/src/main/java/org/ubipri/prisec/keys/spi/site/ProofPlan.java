package org.ubipri.prisec.keys.spi.site;

import org.ubipri.prisec.spi.protocol.Proof;
import org.ubipri.prisec.spi.text.Amounts;

/**
 * The proof for a writer's next key, and the reason for it.
 *
 * @param bytes what it adds to each message, beside the key's age in the header
 * @param checking how many listeners get no part that they can verify, and so ask the gateway about each message
 */
public record ProofPlan(Proof proof, int bytes, int checking, Basis basis) {
    public enum Basis {
        NOT_WANTED("The channel's proveWriter is false, so any reader can seal in a writer's name"),
        ONE_READER("Only one device can read this key's messages, so the message's own tag proves their writer"),
        TAGS_ARE_QUICKEST("Tags take far less time to make and check than a signature"),
        SIGNATURE_SERVES_MORE("A signature serves more of the listeners than the tags that would fit"),
        SIGNATURE_IS_SHORTER("A signature is shorter than tags would be, which saves the writer's radio"),
        NO_MORE_SLOTS("A message has at most 16 tags, and a signature is beyond the writer or would serve no more"),
        NO_MORE_ROOM("No longer proof fits the frames and RAM of the writer and the listeners");

        private final String words;

        Basis(String words) {
            this.words = words;
        }
    }

    /** In whole sentences. */
    public String why() {
        if (proof.isEmpty()) {
            return basis.words + ".";
        }
        String tags = proof.slots() == 1
                ? "a tag for the gateway"
                : "tags for the gateway and " + Amounts.count(proof.slots() - 1, "reader");
        String parts = !proof.isSigned() ? tags : proof.slots() == 0 ? "a signature" : "a signature, and " + tags;
        String rest = checking == 0
                ? ""
                : " The gateway checks each message for " + Amounts.count(checking, "listener") + ".";
        return "Each message carries " + parts + ", in " + bytes + " bytes. " + basis.words + "." + rest;
    }
}
