package org.ubipri.prisec.gateway.web.limits;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.documents.Documents;
import org.ubipri.prisec.gateway.peers.Pace;
import org.ubipri.prisec.gateway.web.Problem;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Json;
import org.ubipri.prisec.spi.text.Text;

/** A request's body, read within the limits and whatever its Content-Type says. It can be read in one way, once. */
public final class RequestContent {
    /** Up to this a body costs about as much as its connection, and waits for no other. */
    static final int SMALL_BYTES = 16 << 10;

    private final HttpServletRequest request;
    private final WebLimits limits;
    private final BodyMemory.Claim memory;
    private final LongSupplier clock;
    private @Nullable Blocks received;

    public RequestContent(HttpServletRequest request, WebLimits limits, BodyMemory.Claim memory, LongSupplier clock) {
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
        return whole().length() <= SMALL_BYTES
                && Text.decode(start(SMALL_BYTES)).isBlank();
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
        try {
            byte[] mark = blocks.start(2);
            makeRoom(JsonWeight.of(decoding(blocks.view(), mark), Set.of(base64Fields)));
            return Fields.of(limits.checkNesting(Json.parse(decoding(blocks.drain(), mark))));
        } catch (CharacterCodingException e) {
            throw new InvalidInputException("this is not UTF-8 text; save it again as UTF-8");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The text of an imported file. */
    public String file() {
        Blocks blocks =
                limits.fileBytes() < limits.bodyBytes() ? receive(limits.fileBytes(), "imported-file") : whole();
        memory.toWorkOnFile(FileWeight.mostFor(blocks));
        String text = Text.decode(blocks.drainToArray());
        FileWeight weight = FileWeight.of(text);
        memory.requireRoom(weight.bytes(), weight.toString());
        return text;
    }

    /** Reads the JSON or YAML that {@link #file} gave. */
    public Fields document(String text) {
        Object tree = Documents.tree(text);
        if (tree instanceof String) {
            throw new InvalidInputException(
                    "expected a site in YAML or JSON; for devices in CSV, end the file's name in .csv, give --format csv, or send Content-Type: text/csv");
        }
        return Fields.of(limits.checkNesting(tree));
    }

    /** Refuses a file whose entries are too many to act on at once. */
    public void requireRoomFor(int entries, int bytesEach) {
        memory.requireRoom((long) entries * bytesEach, entries + " entries");
    }

    private void makeRoom(JsonWeight weight) {
        memory.requireRoom(weight.treeBytes(), weight.toString());
        memory.toWork(weight.treeBytes() + weight.base64Bytes());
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
                blocks.readFrom(in, Math.min(limit, SMALL_BYTES) + 1);
                if (blocks.length() > SMALL_BYTES) {
                    memory.toReceive(declared < 0 ? limit : declared);
                    readRest(new Paced(in), blocks, limit + 1);
                    memory.received(blocks.length());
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

    private static void readRest(InputStream in, Blocks blocks, int most) throws IOException {
        boolean more = true;
        while (more) {
            more = blocks.readFrom(in, most);
        }
    }

    private static Reader decoding(InputStream in, byte[] mark) throws IOException {
        boolean wide = (mark[0] & 0xfe) == 0xfe && (mark[1] & 0xfe) == 0xfe;
        PushbackReader text = new PushbackReader(new InputStreamReader(in, (wide ? UTF_16 : UTF_8).newDecoder()));
        int first = text.read();
        if (first != '\uFEFF') {
            text.unread(first);
        }
        return text;
    }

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
