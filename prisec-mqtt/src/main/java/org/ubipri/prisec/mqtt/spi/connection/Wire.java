package org.ubipri.prisec.mqtt.spi.connection;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ProtocolException;
import java.net.Socket;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.mqtt.spi.connection.Dialect.Encoded;

/** The socket under one connection, for one reader and one writer. It knows how long each side has kept silent. */
final class Wire {
    /** A write of this size is part of a long transfer. */
    private static final int BULK_BYTES = 16_384;

    private final Socket socket;
    private final DataInputStream in;
    private final OutputStream out;
    private volatile boolean reading;
    private volatile long lastProgress;
    private volatile long lastWrite = System.nanoTime();

    /** {@code speaking} is {@code socket}, or TLS or a WebSocket over it. */
    Wire(Socket socket, Socket speaking) throws IOException {
        this.socket = socket;
        this.in = new DataInputStream(new BufferedInputStream(new Watched(speaking.getInputStream()), BULK_BYTES));
        this.out = new BufferedOutputStream(speaking.getOutputStream(), BULK_BYTES);
    }

    /** Returns a socket that is connected to one of the broker's addresses, or throws {@link PrisecException}. */
    static Socket reach(Endpoint endpoint) {
        try {
            return endpoint.address().reach(endpoint.timeoutMillis());
        } catch (IOException e) {
            throw ConnectFailures.explain(endpoint, e, false);
        }
    }

    /** Returns the body of the broker's answer. */
    byte[] logIn(Encoded connect) throws IOException {
        try {
            write(connect);
            flush();
        } catch (IOException e) {
            // A peer that has hung up may first have said why, as TLS does about a client's certificate.
            in.readUnsignedByte();
            throw e;
        }
        int first = in.readUnsignedByte();
        byte[] body = first == Packet.CONNACK << 4 ? Packet.read(first, in).rest() : new byte[0];
        if (body.length < 2) {
            throw new ProtocolException("this is not MQTT");
        }
        return body;
    }

    int readByte() throws IOException {
        return in.readUnsignedByte();
    }

    int readLength() throws IOException {
        return Packet.readLength(in);
    }

    Packet readBody(int first, int length) throws IOException {
        return Packet.readBody(first, length, in);
    }

    Packet readStart(int first, int length, int kept) throws IOException {
        return Packet.readStart(first, length, kept, in);
    }

    void write(Encoded packet) throws IOException {
        out.write(packet.head());
        byte[] payload = packet.payload();
        for (int sent = 0; sent < payload.length; sent += BULK_BYTES) {
            out.write(payload, sent, Math.min(BULK_BYTES, payload.length - sent));
            if (sent > 0) {
                lastProgress = System.nanoTime();
            }
        }
    }

    void flush() throws IOException {
        out.flush();
        lastWrite = System.nanoTime();
    }

    /** Zero while the application is too busy to read, and while a long upload keeps moving. */
    long silenceNanos() {
        return reading ? System.nanoTime() - lastProgress : 0;
    }

    long idleNanos() {
        return System.nanoTime() - lastWrite;
    }

    void cut() {
        cut(socket);
    }

    /** Closes beneath TLS, whose own goodbye would wait for a writer that is stuck. */
    static void cut(Socket socket) {
        try {
            socket.close();
        } catch (IOException e) {
            Logger.getLogger(Wire.class.getName()).log(Level.FINE, "a socket did not close", e);
        }
    }

    private final class Watched extends FilterInputStream {
        Watched(InputStream in) {
            super(in);
        }

        @Override
        public int read(byte[] target, int offset, int length) throws IOException {
            lastProgress = System.nanoTime();
            reading = true;
            try {
                return super.read(target, offset, length);
            } finally {
                reading = false;
            }
        }
    }
}
