package org.ubipri.prisec.gateway.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.URI;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A connection to a gateway under test, for requests that an HTTP client would not send, or would finish. */
public final class RawHttp implements AutoCloseable {
    private static final Pattern LENGTH = Pattern.compile("Content-Length: (\\d+)");

    private final Socket socket = new Socket();
    private final InputStream in;

    public RawHttp(Rest gateway) throws IOException {
        URI url = URI.create(gateway.httpUrl());
        socket.setReceiveBufferSize(4096);
        socket.setSoTimeout(60_000);
        socket.connect(new InetSocketAddress(url.getHost(), url.getPort()));
        in = new BufferedInputStream(socket.getInputStream(), 512);
    }

    /** A request up to its body. */
    public static String head(String methodAndPath, String... headers) {
        return methodAndPath + " HTTP/1.1\r\nHost: gateway\r\n"
                + (headers.length == 0 ? "" : String.join("\r\n", headers) + "\r\n") + "\r\n";
    }

    /** The sum of the lines of the gateway's metrics that start so. */
    public static int metric(Rest gateway, String start) {
        return (int) gateway.metrics(start).sum();
    }

    public RawHttp send(String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(ISO_8859_1));
        return this;
    }

    /** The next answer, with its body if it states a length. Empty if the gateway has hung up. */
    public String answer() throws IOException {
        StringBuilder head = new StringBuilder();
        try {
            while (head.indexOf("\r\n\r\n") < 0) {
                int next = in.read();
                if (next < 0) {
                    return "";
                }
                head.append((char) next);
            }
        } catch (SocketException reset) {
            return "";
        }
        Matcher length = LENGTH.matcher(head);
        return head + new String(in.readNBytes(length.find() ? Integer.parseInt(length.group(1)) : 0), ISO_8859_1);
    }

    public boolean hasAnswer() throws IOException {
        return in.available() > 0;
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
