package org.ubipri.prisec.bench;

import static org.ubipri.prisec.spi.protocol.MessageCipher.NO_BINDING;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.bouncycastle.math.ec.rfc8032.Ed25519;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.protocol.MessageCipher;
import org.ubipri.prisec.spi.protocol.Proof;
import org.ubipri.prisec.spi.protocol.ProofKeys;
import org.ubipri.prisec.spi.protocol.ReplayWindow;
import org.ubipri.prisec.spi.text.Amounts;
import org.ubipri.prisec.suite.Suite;

/**
 * Times a 64-byte message for three readers as plain, with tags, and with a signature, beside Bouncy Castle's bare
 * Ed25519. It prints a Markdown table. The arguments are suites, or none for all.
 */
public final class ProofSpeed {
    private static final int ROUNDS = Integer.getInteger("rounds", 60);
    private static final int WARM_UP_ROUNDS = 40;
    private static final long BATCH_NANOS = 2_000_000;
    private static final String TOPIC = "home/lock/temperature";
    private static final byte[] PAYLOAD = new byte[64];
    private static final Proof THREE_READERS = new Proof(Proof.Form.PROVEN, 4);
    private static final Proof SIGNED = new Proof(Proof.Form.SIGNED, 0);
    private static final double LEAST_GAIN = 50;
    private static final double MOST_COST = 5;

    private interface Work {
        void run() throws BadFrameException;
    }

    /** Keeps its quickest batch, as the others only add what else the machine was doing. */
    private static final class Timer {
        private final Work work;
        private int batch = 1;
        private double nanos = Double.MAX_VALUE;

        Timer(Work work) {
            this.work = work;
        }

        void run(boolean counts) throws BadFrameException {
            long start = System.nanoTime();
            for (int i = 0; i < batch; i++) {
                work.run();
            }
            double each = (double) (System.nanoTime() - start) / batch;
            nanos = counts ? Math.min(nanos, each) : nanos;
            batch = (int) Math.max(1, BATCH_NANOS / each);
        }
    }

    private record Row(Suite suite, Timer plain, Timer tags, Timer signed) {}

    private ProofSpeed() {}

    public static void main(String[] arguments) throws BadFrameException {
        List<Suite> suites = arguments.length == 0
                ? List.of(Suite.values())
                : Stream.of(arguments).map(Suite::parse).toList();
        List<Row> rows = suites.stream()
                .map(suite -> new Row(
                        suite, message(suite, Proof.PLAIN), message(suite, THREE_READERS), message(suite, SIGNED)))
                .toList();
        Timer ed25519 = bareEd25519();
        for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
            for (Row row : rows) {
                for (Timer timer : List.of(row.plain(), row.tags(), row.signed(), ed25519)) {
                    timer.run(round >= 0);
                }
            }
        }
        System.out.println("Bouncy Castle's Ed25519 signs and verifies in " + Amounts.time(ed25519.nanos) + ".");
        System.out.println(
                "\n| Suite | Plain | Tags | Signature | Tags against plain | Signature against tags | Met |");
        System.out.println("|---|---|---|---|---|---|---|");
        rows.forEach(ProofSpeed::print);
    }

    private static void print(Row row) {
        double cost = row.tags().nanos / row.plain().nanos;
        double gain = row.signed().nanos / row.tags().nanos;
        System.out.printf(
                Locale.ROOT,
                "| %s | %s | %s | %s | %.1f× | %.0f× | %s |%n",
                row.suite(),
                Amounts.time(row.plain().nanos),
                Amounts.time(row.tags().nanos),
                Amounts.time(row.signed().nanos),
                cost,
                gain,
                cost <= MOST_COST && gain >= LEAST_GAIN ? "yes" : "no");
    }

    /** The writer seals, and one reader opens. */
    private static Timer message(Suite suite, Proof proof) {
        KeyMaterial key = KeyMaterial.random(suite.keyBits());
        ProofKeys keys = ProofKeys.ofWriter(proof, KeyMaterial.random(suite.keyBits()));
        MessageCipher writer = new MessageCipher(300, suite, key, keys);
        MessageCipher reader =
                new MessageCipher(300, suite, key, keys.forReader(300, suite, Math.min(1, proof.slots())));
        ReplayWindow window = ReplayWindow.anyOrder();
        Envelope envelope = new Envelope();
        byte[] frame = new byte[PAYLOAD.length + Envelope.MAX_OVERHEAD_BYTES];
        byte[] opened = new byte[PAYLOAD.length];
        long[] counter = {0};
        return new Timer(() -> {
            int length = writer.seal(counter[0]++, 90, TOPIC, NO_BINDING, PAYLOAD, 0, PAYLOAD.length, frame, 0);
            reader.open(envelope.read(frame, 0, length), TOPIC, NO_BINDING, opened, 0);
            window.accept(envelope.counter());
        });
    }

    /** With the public key decoded once, as a reader would keep it. */
    private static Timer bareEd25519() {
        byte[] seed = KeyMaterial.random(256).exposeBytes();
        byte[] publicKey = new byte[Ed25519.PUBLIC_KEY_SIZE];
        Ed25519.PublicPoint point = Ed25519.generatePublicKey(seed, 0);
        Ed25519.encodePublicPoint(point, publicKey, 0);
        byte[] signature = new byte[Ed25519.SIGNATURE_SIZE];
        byte[] text = PAYLOAD.clone();
        return new Timer(() -> {
            text[0]++;
            Ed25519.sign(seed, 0, publicKey, 0, text, 0, text.length, signature, 0);
            if (!Ed25519.verify(signature, 0, point, text, 0, text.length)) {
                throw new IllegalStateException("a signature did not verify");
            }
        });
    }
}
