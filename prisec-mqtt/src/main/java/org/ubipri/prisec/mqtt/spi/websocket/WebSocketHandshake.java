package org.ubipri.prisec.mqtt.spi.websocket;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bouncycastle.util.encoders.Base64;

/** The HTTP exchange that opens a WebSocket (RFC 6455, 4.1). No error quotes the answer, which may echo a token. */
public final class WebSocketHandshake {
    private static final String KEY_SUFFIX = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
    private static final String HTTP = "HTTP/";
    private static final Pattern STATUS = Pattern.compile("HTTP/\\S+ (\\d{3})");
    private static final int MOST_ANSWER_BYTES = 32 << 10;
    private static final int SWITCHING_PROTOCOLS = 101;

    private WebSocketHandshake() {}

    /** An HTTP server answered, and did not open a WebSocket for MQTT. The message has the cause and what to do. */
    public static final class Refused extends ProtocolException {
        public final boolean unauthorized;

        private Refused(String message, boolean unauthorized) {
            super(message);
            this.unauthorized = unauthorized;
        }
    }

    /** Returns what to speak MQTT on. {@code authority} is the host and port, and {@code resource} the path and query. */
    public static Socket open(Socket socket, String authority, String resource, int timeoutMillis) throws IOException {
        SecureRandom random = new SecureRandom();
        byte[] nonce = new byte[16];
        random.nextBytes(nonce);
        String key = Base64.toBase64String(nonce);
        String request = "GET " + resource + " HTTP/1.1\r\nHost: " + authority
                + "\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Key: " + key
                + "\r\nSec-WebSocket-Protocol: mqtt\r\nSec-WebSocket-Version: 13\r\n\r\n";
        WebSocket opened = new WebSocket(socket, random);
        try {
            socket.getOutputStream().write(request.getBytes(US_ASCII));
        } catch (IOException e) {
            // A peer that has hung up may first have said why, as TLS does about a client's certificate.
            readHead(opened.unframed(), timeoutMillis);
            throw e;
        }
        check(readHead(opened.unframed(), timeoutMillis), key);
        return opened;
    }

    private static String readHead(InputStream in, int timeoutMillis) throws IOException {
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(timeoutMillis);
        StringBuilder head = new StringBuilder();
        while (head.length() < 2 || !head.substring(head.length() - 2).equals("\n\n")) {
            int next = in.read();
            if (next < 0) {
                throw new EOFException();
            }
            if (head.length() == MOST_ANSWER_BYTES
                    || (head.length() < HTTP.length() && next != HTTP.charAt(head.length()))) {
                throw new ProtocolException("this is not HTTP");
            }
            if (timeoutMillis > 0 && System.nanoTime() - deadline > 0) {
                throw new SocketTimeoutException();
            }
            if (next != '\r') {
                head.append((char) next);
            }
        }
        return head.toString();
    }

    private static void check(String head, String key) throws ProtocolException {
        Matcher line = STATUS.matcher(head);
        if (!line.lookingAt()) {
            throw new ProtocolException("this is not HTTP");
        }
        int status = Integer.parseInt(line.group(1));
        if (status != SWITCHING_PROTOCOLS) {
            throw new Refused("it answered HTTP " + status + advice(status), status == 401 || status == 403);
        }
        if (!header(head, "Upgrade").equalsIgnoreCase("websocket")
                || !header(head, "Sec-WebSocket-Accept").equals(acceptance(key))
                || !header(head, "Sec-WebSocket-Extensions").isEmpty()) {
            throw new Refused("its WebSocket handshake is faulty; check any proxy before the broker", false);
        }
        if (!header(head, "Sec-WebSocket-Protocol").equals("mqtt")) {
            throw new Refused("its WebSocket is not for MQTT; check the port and the path", false);
        }
    }

    private static String advice(int status) {
        if (status == 401 || status == 403) {
            return " and denies access; check any token in the URL, and the path";
        }
        if (status == 404) {
            return " and has no WebSocket at this path; check the path, which is often /mqtt or /ws, and the port";
        }
        if (status / 100 == 3) {
            return ", a redirect, which is not followed; give the URL that it leads to, which may be wss://";
        }
        return status >= 500 || status == 429
                ? " and cannot serve now; check that the broker behind it runs"
                : " and opened no WebSocket; check the port and the path, and whether it needs wss://";
    }

    /** Empty if there is none. */
    private static String header(String head, String name) {
        Matcher field = Pattern.compile("\n" + name + ":([^\n]*)", Pattern.CASE_INSENSITIVE)
                .matcher(head);
        return field.find() ? field.group(1).trim() : "";
    }

    private static String acceptance(String key) {
        try {
            return Base64.toBase64String(
                    MessageDigest.getInstance("SHA-1").digest((key + KEY_SUFFIX).getBytes(US_ASCII)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("this platform lacks SHA-1, which WebSocket needs", e);
        }
    }
}
