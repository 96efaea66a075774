package org.ubipri.prisec.gateway.storage.engine;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.keys.spi.link.LinkService.Watcher;

/**
 * The hints and logouts of one transaction, as PostgreSQL notifications, which the other gateways get if it commits.
 * A notification is its sender's id, then a line for each: a device, and for a hint its frame in hex. For a
 * rotation, the word "rotated" and the hash of the password that has ended follow the device.
 */
final class ReplicaNotifications implements Watcher {
    static final String CHANNEL = "'prisec_' || " + PostgresLocks.SITE_OID;

    /** A notification holds 8,000 bytes, and a line under 300. */
    private static final int FULL = 7500;

    private final String sender;
    private final List<StringBuilder> texts = new ArrayList<>();

    ReplicaNotifications(String sender) {
        this.sender = sender;
    }

    /** Tells {@code watcher} what a notification says, unless it is our own. */
    static void read(String notification, String self, Watcher watcher) {
        if (notification.startsWith(self)) {
            return;
        }
        notification.lines().skip(1).map(line -> line.split(" ", 3)).forEach(words -> {
            if (words.length == 1) {
                watcher.loggedOut(words[0]);
            } else if (words.length == 3) {
                watcher.rotated(words[0], HexFormat.of().parseHex(words[2]));
            } else {
                watcher.hint(words[0], HexFormat.of().parseHex(words[1]));
            }
        });
    }

    @Override
    public void hint(String device, byte[] frame) {
        add(device + " " + HexFormat.of().formatHex(frame));
    }

    @Override
    public void loggedOut(String device) {
        add(device);
    }

    @Override
    public void rotated(String device, byte[] oldPasswordHash) {
        add(device + " rotated " + HexFormat.of().formatHex(oldPasswordHash));
    }

    void send(Sql sql) {
        texts.forEach(text -> sql.exists("SELECT pg_notify(" + CHANNEL + ", ?)", text.toString()));
    }

    private void add(String line) {
        if (texts.isEmpty() || texts.get(texts.size() - 1).length() > FULL) {
            texts.add(new StringBuilder(sender));
        }
        texts.get(texts.size() - 1).append('\n').append(line);
    }
}
