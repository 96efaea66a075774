package org.ubipri.prisec.gateway.coap.observe;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.ubipri.prisec.coap.spi.Notification;
import org.ubipri.prisec.gateway.coap.blockwise.BlockSource;
import org.ubipri.prisec.spi.protocol.Hint;

/** The hints that wait for one observer, merged. One that does not fit is lost, and the key's lease ends it instead. */
final class PendingHints {
    private static final int MAX_KEYS = 4096;
    private static final int MAX_KEY_ID_BYTES = 10;

    private final Set<Long> keyIds = new LinkedHashSet<>();
    private boolean rightsChanged;

    void add(Hint hint) {
        rightsChanged |= hint.keyIds().isEmpty();
        hint.keyIds().stream().limit(MAX_KEYS - (long) keyIds.size()).forEach(keyIds::add);
    }

    boolean isEmpty() {
        return keyIds.isEmpty() && !rightsChanged;
    }

    /** Takes as much as is sure to fit one block. Keys come first, since messages under them may have to be refused. */
    Hint take(int blockSize) {
        List<Long> taken =
                keyIds.stream().limit((blockSize - 2) / MAX_KEY_ID_BYTES).toList();
        taken.forEach(keyIds::remove);
        rightsChanged &= !taken.isEmpty();
        return new Hint(taken);
    }

    static BlockSource bodyOf(Hint hint) {
        Notification whole = new Notification("", hint.encode());
        return new BlockSource() {
            @Override
            public int length() {
                return whole.length();
            }

            @Override
            public byte[] firstBlock(int size) {
                return whole.slice(0, size);
            }

            @Override
            public byte[] slice(int offset, int size) {
                return whole.slice(offset, size);
            }
        };
    }
}
