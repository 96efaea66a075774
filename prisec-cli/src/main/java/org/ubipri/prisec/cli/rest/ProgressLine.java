package org.ubipri.prisec.cli.rest;

import java.io.PrintWriter;
import java.util.Locale;
import java.util.function.LongSupplier;
import org.ubipri.prisec.keys.spi.site.ProgressListener;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spi.util.SteadyClock;

/** Shows progress in one line that is rewritten on a terminal, and elsewhere in a new line every five seconds. */
final class ProgressLine implements ProgressListener, AutoCloseable {
    private static final long TERMINAL_MILLIS = 200;
    private static final long LOG_MILLIS = 5000;

    private final PrintWriter err;
    private final boolean terminal;
    private final LongSupplier millis;
    private final long began;
    private long shownAt;
    private int shownLength;

    /** Work that ends before the first line is due shows none. */
    ProgressLine(PrintWriter err, boolean terminal, LongSupplier millis) {
        this.err = err;
        this.terminal = terminal;
        this.millis = millis;
        this.began = millis.getAsLong();
        this.shownAt = began;
    }

    /** Java cannot tell whether standard error is a terminal, so the launcher says. */
    static ProgressLine on(PrintWriter err) {
        return new ProgressLine(err, Boolean.getBoolean("stderr.terminal"), new SteadyClock());
    }

    @Override
    public synchronized void reached(String step, int done, int total) {
        long now = millis.getAsLong();
        if (now - shownAt < (terminal ? TERMINAL_MILLIS : LOG_MILLIS)) {
            return;
        }
        shownAt = now;
        String count = total == 0 ? "" : String.format(Locale.ROOT, ", %,d of %,d", done, total);
        String line = "prisec: " + Text.printable(step) + count + " (" + (now - began) / 1000 + " s)";
        if (terminal) {
            erase();
            err.print(line);
            shownLength = line.length();
        } else {
            err.println(line);
        }
        err.flush();
    }

    /** Prints a line that stays. Any thread may call it. */
    synchronized void say(String message) {
        erase();
        err.println("prisec: " + message);
        err.flush();
    }

    @Override
    public synchronized void close() {
        erase();
        err.flush();
    }

    private void erase() {
        if (shownLength > 0) {
            err.print("\r" + " ".repeat(shownLength) + "\r");
            shownLength = 0;
        }
    }
}
