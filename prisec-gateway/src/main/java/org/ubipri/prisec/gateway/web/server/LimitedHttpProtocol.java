package org.ubipri.prisec.gateway.web.server;

import static java.util.Objects.requireNonNull;

import java.nio.channels.SocketChannel;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.coyote.Processor;
import org.apache.coyote.http11.Http11NioProtocol;
import org.apache.coyote.http11.Http11Processor;
import org.apache.tomcat.util.buf.MessageBytes;
import org.apache.tomcat.util.net.NioChannel;
import org.apache.tomcat.util.net.NioEndpoint;
import org.apache.tomcat.util.net.SocketEvent;
import org.apache.tomcat.util.net.SocketProcessorBase;
import org.apache.tomcat.util.net.SocketWrapperBase;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.web.limits.ConnectionLimiter;

/**
 * Tomcat's HTTP/1.1, which shows its sockets to {@link ConnectionLimiter} and takes any host's name. Public because Tomcat
 * makes it by its name.
 */
public final class LimitedHttpProtocol extends Http11NioProtocol {
    /** RFC 3986's plain names. Tomcat takes only those of DNS, and answers 400 to a container's home_gateway_1. */
    private static final Pattern NAME_AND_PORT = Pattern.compile("([\\w.~-]+)(?::(\\d{1,5}))?");

    public LimitedHttpProtocol() {
        super(new Endpoint());
    }

    @Override
    protected Processor createProcessor() {
        return new Http11Processor(this, getAdapter()) {
            @Override
            protected void parseHost(@Nullable MessageBytes header) {
                Matcher host = NAME_AND_PORT.matcher(header == null || header.isNull() ? "" : header.toString());
                if (!host.matches()) {
                    super.parseHost(header);
                    return;
                }
                request.serverName().setString(host.group(1));
                if (host.group(2) != null) {
                    request.setServerPort(Integer.parseInt(host.group(2)));
                }
            }
        };
    }

    void reportTo(ConnectionLimiter connections) {
        ((Endpoint) getEndpoint()).limiter = connections;
    }

    private static final class Endpoint extends NioEndpoint {
        private @Nullable ConnectionLimiter limiter;

        /** Tomcat calls it once for each socket that it has accepted, before any byte is read. */
        @Override
        protected boolean setSocketOptions(SocketChannel socket) {
            requireNonNull(limiter).accepted(socket);
            return super.setSocketOptions(socket);
        }

        @Override
        protected SocketProcessorBase<NioChannel> createSocketProcessor(
                SocketWrapperBase<NioChannel> first, SocketEvent firstEvent) {
            // Tomcat uses the processor again for other sockets, which it puts in socketWrapper.
            return new SocketProcessor(first, firstEvent) {
                @Override
                protected void doRun() {
                    SocketChannel socket = socketWrapper.getSocket().getIOChannel();
                    if (socket == null) {
                        super.doRun();
                    } else {
                        requireNonNull(limiter).serve(socket, super::doRun);
                    }
                }
            };
        }
    }
}
