package org.ubipri.prisec.keys.internal.link;

import java.util.Map;
import org.ubipri.prisec.keys.spi.site.LinkState;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.SiteRecords.LinkSecrets;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.protocol.LinkCipher;
import org.ubipri.prisec.spi.protocol.MessageCipher;
import org.ubipri.prisec.spi.util.LruMap;
import org.ubipri.prisec.suite.Suite;

/**
 * Spares setting a cipher up for each short message, which costs more than the message does. A cipher is found by the
 * very key that the store has just given, so nothing here can be out of date. Use them only within a turn.
 */
public final class CipherPool {
    private static final int REMEMBERED = 1024;

    private final Map<OfLink, LinkCipher> links = new LruMap<>(REMEMBERED);
    private final Map<OfMessages, MessageCipher> messages = new LruMap<>(REMEMBERED);

    // The numbers come first and spread the entries, since key material keeps its hash to itself.
    private record OfLink(long number, Suite suite, KeyMaterial upKey, KeyMaterial downKey) {}

    private record OfMessages(long keyId, Suite suite, KeyMaterial material) {}

    public LinkCipher of(LinkState link, LinkSecrets secrets) {
        return links.computeIfAbsent(
                new OfLink(link.number(), link.suite(), secrets.upKey(), secrets.downKey()),
                key -> new LinkCipher(key.suite(), key.upKey(), key.downKey()));
    }

    public MessageCipher of(Key key, KeyMaterial material) {
        return messages.computeIfAbsent(
                new OfMessages(key.id(), key.suite(), material),
                any -> new MessageCipher(key.id(), key.suite(), material));
    }
}
