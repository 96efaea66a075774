package org.ubipri.prisec.keys.internal;

import java.util.Map;
import org.ubipri.prisec.access.internal.Link;
import org.ubipri.prisec.envelope.internal.LinkCipher;
import org.ubipri.prisec.envelope.internal.MessageCipher;
import org.ubipri.prisec.internal.RecentMap;
import org.ubipri.prisec.keys.internal.SiteRecords.LinkSecrets;
import org.ubipri.prisec.suite.Suite;
import org.ubipri.prisec.suite.internal.KeyMaterial;

/**
 * Spares setting a cipher up for each short message, which costs more than the message does. A cipher is found by the
 * very key that the store has just given, so nothing here can be out of date. Use them only within a turn.
 */
final class KeyedCiphers {
    private static final int REMEMBERED = 1024;

    private final Map<OfLink, LinkCipher> links = new RecentMap<>(REMEMBERED);
    private final Map<OfMessages, MessageCipher> messages = new RecentMap<>(REMEMBERED);

    // The numbers come first and spread the entries, since key material keeps its hash to itself.
    private record OfLink(long number, Suite suite, KeyMaterial upKey, KeyMaterial downKey) {}

    private record OfMessages(long keyId, Suite suite, KeyMaterial material) {}

    LinkCipher of(Link link, LinkSecrets secrets) {
        return links.computeIfAbsent(
                new OfLink(link.number(), link.suite(), secrets.upKey(), secrets.downKey()),
                key -> new LinkCipher(key.suite(), key.upKey(), key.downKey()));
    }

    MessageCipher of(Key key, KeyMaterial material) {
        return messages.computeIfAbsent(
                new OfMessages(key.id(), key.suite(), material),
                any -> new MessageCipher(key.id(), key.suite(), material));
    }
}
