package org.ubipri.prisec;

/** Why a message was rejected or a call failed. Later releases may add reasons. */
public enum Reason {
    NOT_SEALED("it is not a PRISEC envelope"),
    UNSUPPORTED_VERSION("it was sealed by a later version of PRISEC"),
    MALFORMED("it is cut short or badly formed"),
    BAD_TAG("it was altered, moved to another topic, or sealed under another key"),
    WRONG_TOPIC("its key is not for this topic"),
    DUPLICATE("it has been received before"),
    TOO_OLD("later messages have overtaken it, or it was sealed too long ago"),
    TOO_WEAK("its suite is weaker than this reader accepts"),
    TOO_LARGE("it is larger than the limit"),
    NOT_RETAINABLE("only a channel of kind state takes retained messages and wills"),
    BLOCKED("the level BLOCKED gets no suite and no key"),
    DENIED("this device lacks the right; its level is too low, or the channel gives the topic to other devices"),
    NO_CHANNEL("no channel covers the topic; check its spelling, or create a channel at the gateway"),
    NO_SUITE("no suite is both strong enough and possible for the devices on the channel"),
    UNKNOWN_KEY("its key was never issued or has been destroyed"),
    REVOKED("its key was revoked because the writer lost the right to write, or the channel changed"),
    BEFORE_JOIN("its key was made before this reader joined or restarted, or another program of this device took it"),
    BUSY("too many requests were made; try again shortly"),
    UNREACHABLE("there was no answer; check the address, that the gateway runs, and that the credentials are current"),
    LOGIN_REFUSED("the login was refused; check that the credentials are current"),
    OUTCOME_UNKNOWN("it was sent, but its arrival was not confirmed"),
    CLOSED("the client has been closed"),
    WRONG_RESPONDER("another device answered than the one that was called"),
    NO_BROKER("this CoAP server hands out keys but carries no messages; publish over MQTT, or send a direct request"),
    MISSED("messages were lost on their way to this reader, or may have been"),
    NO_HANDLER("the broker kept it for a filter that this program does not subscribe to"),
    EXPIRED("it is a command that waited for longer than its key's lease"),
    BROKER_REFUSED("the broker does not allow it; change the broker's settings, or ask for less"),
    TAKEN_OVER("the broker ends this client's connection for another with the same client id or login"),
    NEEDS_PROOF("the channel proves its writers, and this client cannot; upgrade the client"),
    BAD_PROOF("its writer did not seal it like this; it was forged by another holder of its key, altered or moved");

    private final String explanation;

    Reason(String explanation) {
        this.explanation = explanation;
    }

    /** The reason in words, for a log or a person. */
    public String explanation() {
        return explanation;
    }
}
