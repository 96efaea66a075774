package org.ubipri.prisec.keys.spi.store;

import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.suite.Suite;

/**
 * One line of the audit trail. It never holds a key or a payload.
 *
 * @param code one of a small fixed set, fit to label a metric: what changed, the request granted, the reason for a
 *     refusal, or the cause of a key's end
 * @param actor the token or device that set it off, or {@link #TIME}
 */
public record Event(
        Type type,
        String code,
        String actor,
        @Nullable String device,
        @Nullable String channel,
        @Nullable Long keyId,
        @Nullable Suite suite,
        String detail) {
    /** The actor when a timed level or a key simply runs out. */
    public static final String TIME = "time";

    /** The code of the refusal that a wrong token or a wrong MQTT login gets. */
    public static final String LOGIN_FAILED = "LOGIN_FAILED";

    public enum Type {
        CHANGE,
        GRANT,
        REFUSAL,
        RETIREMENT,
        REVOCATION,
        DESTRUCTION
    }

    public static Event change(
            String code, String actor, @Nullable String device, @Nullable String channel, String detail) {
        return new Event(Type.CHANGE, code, actor, device, channel, null, null, detail);
    }

    /**
     * The refusal of a wrong token or a wrong MQTT login.
     *
     * @param protocol REST or MQTT
     * @param device null unless the name given is a device's, since any other may be a secret in the wrong field
     */
    public static Event loginFailed(String protocol, @Nullable String device, String address) {
        return new Event(
                Type.REFUSAL,
                LOGIN_FAILED,
                protocol + " client",
                device,
                null,
                null,
                null,
                "from " + Text.printable(address));
    }

    public static Event about(Key key, Type type, String code, String actor, String device) {
        return new Event(
                type,
                code,
                actor,
                device,
                key.channel().id(),
                key.id(),
                key.suite(),
                key.scope().toString());
    }
}
