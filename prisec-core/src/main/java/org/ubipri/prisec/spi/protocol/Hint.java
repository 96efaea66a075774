package org.ubipri.prisec.spi.protocol;

import java.util.ArrayList;
import java.util.List;

/**
 * Tells a device to ask again about some keys or, when it names none, about whatever it was refused. A hint is not
 * sealed, so it decides nothing by itself.
 */
public record Hint(List<Long> keyIds) {
    public static final Hint RIGHTS_CHANGED = new Hint(List.of());

    public static Hint parse(byte[] frame) throws BadFrameException {
        WireReader in = FrameType.HINT.expect(frame);
        List<Long> keyIds = new ArrayList<>();
        while (in.remaining() > 0) {
            keyIds.add(in.var());
        }
        return new Hint(keyIds);
    }

    public byte[] encode() {
        WireWriter out = FrameType.HINT.begin();
        for (long keyId : keyIds) {
            out.var(keyId);
        }
        return out.toBytes();
    }
}
