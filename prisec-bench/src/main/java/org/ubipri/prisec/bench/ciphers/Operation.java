package org.ubipri.prisec.bench.ciphers;

import static org.ubipri.prisec.spi.protocol.MessageCipher.NO_BINDING;

import java.util.Arrays;
import java.util.Random;
import org.ubipri.prisec.spi.crypto.Ciphers;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.crypto.Words;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.protocol.MessageCipher;
import org.ubipri.prisec.spi.protocol.ReplayWindow;

/** A cell's work on one message, ready to be repeated. */
interface Operation {
    byte[] run() throws Exception;

    static Operation of(Cell cell) throws Exception {
        byte[] payload = new byte[cell.bytes()];
        new Random(1).nextBytes(payload);
        Operation operation = switch (cell.work()) {
            case SEAL -> seal(cell, Contender.of(cell.library(), cell.suite()), payload);
            case OPEN -> open(cell, Contender.of(cell.library(), cell.suite()), payload);
            case MESSAGE -> message(cell, payload);
        };
        if (cell.work() != Cell.Work.SEAL && !Arrays.equals(operation.run(), payload)) {
            throw new IllegalStateException(cell.library() + " did not get its payload back: " + cell);
        }
        return operation;
    }

    private static Operation seal(Cell cell, Contender contender, byte[] payload) {
        byte[] nonce = new byte[Ciphers.nonceBytes(cell.suite())];
        byte[] aad = new byte[16];
        byte[] sealed = new byte[payload.length + cell.suite().tagBits() / 8];
        long[] counter = {0};
        return () -> {
            Words.putLong(nonce, 0, counter[0]++);
            return contender.crypt(true, nonce, aad, payload, sealed);
        };
    }

    /** Two messages alternate, because the JDK's ChaCha20 refuses one nonce twice in a row even for opening. */
    private static Operation open(Cell cell, Contender contender, byte[] payload) throws Exception {
        Operation seal = seal(cell, contender, payload);
        byte[][] sealed = {seal.run().clone(), seal.run()};
        byte[] nonce = new byte[Ciphers.nonceBytes(cell.suite())];
        byte[] aad = new byte[16];
        byte[] opened = new byte[payload.length];
        int[] which = {1};
        return () -> {
            which[0] ^= 1;
            Words.putLong(nonce, 0, which[0]);
            return contender.crypt(false, nonce, aad, sealed[which[0]], opened);
        };
    }

    private static Operation message(Cell cell, byte[] payload) {
        KeyMaterial key = KeyMaterial.random(cell.suite().keyBits());
        MessageCipher sender = new MessageCipher(1, cell.suite(), key);
        MessageCipher receiver = new MessageCipher(1, cell.suite(), key);
        ReplayWindow window = ReplayWindow.anyOrder();
        Envelope envelope = new Envelope();
        byte[] frame = new byte[payload.length + Envelope.MAX_OVERHEAD_BYTES];
        byte[] opened = new byte[payload.length];
        // With a counter of four bytes, this topic makes the same 16 bytes of associated data.
        String topic = "bench/run";
        long[] counter = {1 << 21};
        return () -> {
            int length = sender.seal(counter[0]++, 0, topic, NO_BINDING, payload, 0, payload.length, frame, 0);
            receiver.open(envelope.read(frame, 0, length), topic, NO_BINDING, opened, 0);
            window.accept(envelope.counter());
            return opened;
        };
    }
}
