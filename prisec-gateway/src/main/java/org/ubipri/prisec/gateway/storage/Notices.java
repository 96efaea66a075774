package org.ubipri.prisec.gateway.storage;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.ubipri.prisec.keys.spi.link.LinkService.Watcher;

/**
 * The hints and logouts of one transaction, as PostgreSQL notices. The other gateways get them if and when it commits.
 * A notice is its sender's id, then a line for each: a device, and for a hint its frame in hex.
 */
final class Notices implements Watcher {
    static final String CHANNEL = "'prisec_' || " + Postgres.SITE_OID;

    /** A notice holds 8,000 bytes, and a line under 300. */
    private static final int FULL = 7500;

    private final String sender;
    private final List<StringBuilder> texts = new ArrayList<>();

    Notices(String sender) {
        this.sender = sender;
    }

    /** Tells {@code watcher} what a notice says, unless it is our own. */
    static void read(String notice, String self, Watcher watcher) {
        if (notice.startsWith(self)) {
            return;
        }
        notice.lines().skip(1).map(line -> line.split(" ", 2)).forEach(words -> {
            if (words.length == 1) {
                watcher.loggedOut(words[0]);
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

    void send(Sql sql) {
        texts.forEach(text -> sql.one("SELECT pg_notify(" + CHANNEL + ", ?)", row -> true, text.toString()));
    }

    private void add(String line) {
        if (texts.isEmpty() || texts.get(texts.size() - 1).length() > FULL) {
            texts.add(new StringBuilder(sender));
        }
        texts.get(texts.size() - 1).append('\n').append(line);
    }
}
