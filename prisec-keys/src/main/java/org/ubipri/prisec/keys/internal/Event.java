package org.ubipri.prisec.keys.internal;

import org.jspecify.annotations.Nullable;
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
    /** The actor when a stay or a key simply runs out. */
    public static final String TIME = "time";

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

    static Event about(Key key, Type type, String code, String actor, String device) {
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
