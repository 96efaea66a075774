package org.ubipri.prisec.mqtt.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.ubipri.prisec.spi.protocol.Envelope;

/**
 * A packet from the broker. These are read here and not by Paho, which drops the connection over a topic or a property
 * that it dislikes, so that one message from anyone would cost every wildcard subscriber its connection.
 *
 * @param tooLarge whether it was longer than its receiver takes, so that {@code body} is only its start
 */
public record Packet(int first, ByteBuffer body, boolean tooLarge) {
    public static final int CONNACK = 2;
    public static final int PUBLISH = 3;
    public static final int PUBACK = 4;
    public static final int SUBACK = 9;
    public static final int UNSUBACK = 11;
    public static final int PINGRESP = 13;
    public static final int DISCONNECT = 14;

    /** In both versions, the codes from this one up are refusals. */
    public static final int FIRST_REFUSAL = 0x80;

    /** Room for a topic and its properties. */
    private static final int HEAD_BYTES = 1 << 20;

    public static Packet read(int first, DataInputStream in) throws IOException {
        return readBody(first, readLength(in), in);
    }

    public static int readLength(DataInputStream in) throws IOException {
        int length = 0;
        for (int shift = 0; shift < 28; shift += 7) {
            int next = in.readUnsignedByte();
            length |= (next & 0x7f) << shift;
            if (next < 0x80) {
                return length;
            }
        }
        throw new ProtocolException("this is not MQTT");
    }

    /** A broker passes on up to 256 MiB from anyone, which must cost neither the heap nor the connection. */
    public static Packet readBody(int first, int length, DataInputStream in) throws IOException {
        return readStart(first, length, length > HEAD_BYTES + Envelope.MAX_BYTES ? HEAD_BYTES : length, in);
    }

    /** Keeps the first {@code kept} bytes of the body, and drops the rest. */
    public static Packet readStart(int first, int length, int kept, DataInputStream in) throws IOException {
        boolean tooLarge = kept < length;
        byte[] body = new byte[kept];
        in.readFully(body);
        if (tooLarge) {
            byte[] dropped = new byte[kept];
            for (int left = length - kept; left > 0; left -= dropped.length) {
                in.readFully(dropped, 0, Math.min(left, dropped.length));
            }
        }
        return new Packet(first, ByteBuffer.wrap(body), tooLarge);
    }

    public int type() {
        return first >> 4;
    }

    public int qos() {
        return (first >> 1) & 3;
    }

    /** MQTT's DUP flag. */
    public boolean redelivered() {
        return (first & 8) != 0;
    }

    public boolean retained() {
        return (first & 1) != 0;
    }

    public int nextShort() {
        return body.getShort() & 0xffff;
    }

    /** Success may be left out. */
    public int nextCode() {
        return body.hasRemaining() ? body.get() & 0xff : 0;
    }

    public String nextString() {
        return new String(next(nextShort()), UTF_8);
    }

    /** Of a packet that is too large, this is its start padded to one byte more than any receiver takes. */
    public byte[] rest() {
        byte[] rest = next(body.remaining());
        return tooLarge ? Arrays.copyOf(rest, Envelope.MAX_BYTES + 1) : rest;
    }

    /** Passes over MQTT 5's properties, and returns whether a subscription's id is among them. */
    public boolean skipProperties() {
        return nextProperties().numbers().containsKey(PacketProperties.SUBSCRIPTION_ID);
    }

    /** At the end of a packet they may be left out. */
    public PacketProperties lastProperties() {
        return body.hasRemaining() ? nextProperties() : PacketProperties.NONE;
    }

    public PacketProperties nextProperties() {
        int length = nextVariable();
        if (length == 0) {
            return PacketProperties.NONE;
        }
        int end = body.position() + length;
        Map<Integer, Long> numbers = new HashMap<>();
        Map<Integer, String> texts = new HashMap<>();
        while (body.position() < end) {
            int id = body.get();
            switch (id) {
                case PacketProperties.SUBSCRIPTION_ID -> numbers.put(id, (long) nextVariable());
                case 0x01, 0x17, 0x19, 0x24, 0x25, 0x28, 0x29, 0x2A -> numbers.put(id, body.get() & 0xffL);
                case 0x13, 0x21, 0x22, 0x23 -> numbers.put(id, (long) nextShort());
                case 0x02, 0x11, 0x18, 0x27 -> numbers.put(id, body.getInt() & 0xffff_ffffL);
                case 0x12, 0x1C, 0x1F -> texts.put(id, nextString());
                case 0x26 -> { // the user's own name and value
                    next(nextShort());
                    next(nextShort());
                }
                default -> next(nextShort());
            }
        }
        return new PacketProperties(numbers, texts);
    }

    private int nextVariable() {
        int value = 0;
        int next = 0x80;
        for (int shift = 0; shift < 28 && (next & 0x80) != 0; shift += 7) {
            next = body.get();
            value |= (next & 0x7f) << shift;
        }
        return value;
    }

    private byte[] next(int count) {
        byte[] bytes = new byte[count];
        body.get(bytes);
        return bytes;
    }
}
