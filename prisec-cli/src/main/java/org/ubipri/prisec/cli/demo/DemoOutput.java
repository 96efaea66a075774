package org.ubipri.prisec.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintWriter;
import java.util.HexFormat;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.text.Fields;

/** Lays the story out for a terminal. */
final class DemoOutput {
    private static final int DETAIL_WIDTH = 84;
    private static final int BYTES_SHOWN = 24;

    private final PrintWriter out;
    private int scenes;

    DemoOutput(PrintWriter out) {
        this.out = out;
    }

    void say(String text) {
        text.lines().forEach(out::println);
    }

    void scene(String title) {
        say("\n" + ++scenes + ". " + title);
    }

    void sender(DemoDevice writer, Fields access, String topic, String text) {
        say("\n  " + writer.id + " (" + writer.profile + ", " + access.text("level") + ") sends \"" + text + "\" over "
                + writer.protocol);
        detail("topic", topic);
    }

    void envelope(byte[] envelope) {
        String start = HexFormat.of().formatHex(envelope, 0, Math.min(envelope.length, BYTES_SHOWN));
        try {
            detail(
                    "broker saw",
                    start + (envelope.length > BYTES_SHOWN ? "..." : "") + " (" + envelope.length + " bytes, key "
                            + Envelope.parse(envelope).keyId() + ")");
        } catch (BadFrameException e) {
            DemoChecks.require(false, "the broker saw something that is no envelope");
        }
    }

    void opened(DemoDevice reader, Message message) {
        detail("opened", "\"" + new String(message.payload(), UTF_8) + "\" by " + reader.id);
    }

    void detail(String label, String text) {
        String rest = text;
        for (String heading = label; !rest.isEmpty(); heading = "") {
            int space = rest.lastIndexOf(' ', DETAIL_WIDTH);
            int end = rest.length() <= DETAIL_WIDTH || space < 0 ? rest.length() : space;
            out.printf("    %-10s  %s%n", heading, rest.substring(0, end));
            rest = rest.substring(end).stripLeading();
        }
    }
}
