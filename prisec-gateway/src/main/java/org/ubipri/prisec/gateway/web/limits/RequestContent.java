package org.ubipri.prisec.gateway.web.limits;

import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.documents.DocumentLimits;
import org.ubipri.prisec.gateway.documents.Documents;
import org.ubipri.prisec.gateway.documents.LimitedJsonReader;
import org.ubipri.prisec.gateway.peers.Pace;
import org.ubipri.prisec.gateway.web.Problem;
import org.ubipri.prisec.keys.spi.link.HeapPlan;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Json;
import org.ubipri.prisec.spi.text.Text;

/** A request's body, read within the limits and whatever its Content-Type says. It can be read in one way, once. */
public final class RequestContent {
    /** Up to this a body costs about as much as its connection, and waits for no other. */
    private static final int SMALL_BYTES = 16 << 10;

    private final HttpServletRequest request;
    private final WebLimits limits;
    private final BodyMemory.Reservation memory;
    private final LongSupplier clock;
    private @Nullable Blocks received;

    public RequestContent(
            HttpServletRequest request, WebLimits limits, BodyMemory.Reservation memory, LongSupplier clock) {
        this.request = request;
        this.limits = limits;
        this.memory = memory;
        this.clock = clock;
    }

    /** The first bytes, or all if there are fewer. This does not count as reading it. */
    public byte[] start(int most) {
        Blocks blocks = whole();
        return blocks.start(Math.min(Math.min(most, SMALL_BYTES), blocks.length()));
    }

    public boolean isBlank() {
        return isSmallAnd(String::isBlank);
    }

    /** Blank, or what a JSON library sends for nothing. */
    public boolean isEmptyDocument() {
        return isSmallAnd(text -> text.matches("\\s*+(\\{\\s*}|null)?\\s*"));
    }

    /**
     * A JSON object.
     *
     * @param base64Fields the fields whose values may be as long as the body
     */
    public Fields fields(String... base64Fields) {
        Blocks blocks = whole();
        if (blocks.length() <= SMALL_BYTES) {
            return Fields.of(limits.checkNesting(Json.parse(Text.decode(blocks.drainToArray()))));
        }
        memory.forJson(blocks.length());
        Reader json = new LimitedJsonReader(Text.reader(blocks.drain()), Set.of(base64Fields));
        return Fields.of(limits.checkNesting(Json.parse(json, "")));
    }

    /** An imported file in JSON or YAML. */
    public Fields document() {
        Object tree = Documents.tree(file());
        if (tree instanceof String) {
            throw new InvalidInputException(
                    "expected a site in YAML or JSON; for devices in CSV, end the file's name in .csv, give --format csv, or send Content-Type: text/csv");
        }
        return Fields.of(limits.checkNesting(tree));
    }

    /** The text of an imported file in CSV. */
    public String csv() {
        String text = file();
        DocumentLimits.checkCsv(text);
        return text;
    }

    /** Refuses a file whose entries are too many to act on at once. */
    public void requireRoomFor(int entries, int bytesEach) {
        long most = HeapPlan.OF_THIS_PROCESS.incomingCopyBytes() / bytesEach;
        if (entries > most) {
            throw DocumentLimits.tooMany(entries + " entries, more than the limit of " + most);
        }
    }

    private boolean isSmallAnd(Predicate<String> test) {
        return whole().length() <= SMALL_BYTES && test.test(Text.decode(start(SMALL_BYTES)));
    }

    private String file() {
        Blocks blocks = receive(limits.fileBytes(), "imported-file");
        // With a YAML alias, even a short file can unfold to the largest tree.
        memory.forFile(blocks.contains((byte) '*') ? Integer.MAX_VALUE : blocks.length());
        return Text.decode(blocks.drainToArray());
    }

    private Blocks whole() {
        if (received == null) {
            received = receive(limits.bodyBytes(), "rest-body");
        }
        return received;
    }

    private Blocks receive(int limit, String setting) {
        long declared = request.getContentLengthLong();
        Blocks blocks = new Blocks();
        try {
            if (declared <= limit) {
                InputStream in = request.getInputStream();
                blocks.readUpTo(in, Math.min(limit, SMALL_BYTES) + 1);
                if (blocks.length() > SMALL_BYTES) {
                    memory.forBody(declared < 0 ? limit : declared);
                    blocks.readUpTo(new Paced(in), limit + 1);
                    memory.shrinkBodyTo(blocks.length());
                }
            }
        } catch (IOException e) {
            throw new InvalidInputException("the body did not arrive whole; send it again");
        }
        if (declared > limit || blocks.length() > limit) {
            throw new Problem(
                    Problem.Code.TOO_LARGE,
                    "the body is larger than the limit of " + limit + " bytes (prisec.limits." + setting + ")");
        }
        return blocks;
    }

    /** Fails once the body arrives too slowly for the memory that it holds. */
    private final class Paced extends InputStream {
        private final InputStream in;
        private final long began = clock.getAsLong();
        private long bytes;

        Paced(InputStream in) {
            this.in = in;
        }

        @Override
        public int read() throws IOException {
            return in.read();
        }

        @Override
        public int read(byte[] into, int offset, int most) throws IOException {
            int read = in.read(into, offset, most);
            bytes += read;
            if (Pace.isTooSlow(bytes, clock.getAsLong() - began)) {
                throw new InvalidInputException("the body arrives slower than the limit of "
                        + Pace.SLOWEST_BYTES_PER_MILLI + " kB a second; send it again, or in parts");
            }
            return read;
        }
    }
}
