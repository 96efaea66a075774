package org.ubipri.prisec.gateway.web;

import static java.util.Objects.requireNonNull;

import java.nio.channels.SocketChannel;
import org.apache.coyote.http11.Http11NioProtocol;
import org.apache.tomcat.util.net.NioChannel;
import org.apache.tomcat.util.net.NioEndpoint;
import org.apache.tomcat.util.net.SocketEvent;
import org.apache.tomcat.util.net.SocketProcessorBase;
import org.apache.tomcat.util.net.SocketWrapperBase;
import org.jspecify.annotations.Nullable;

/** Tomcat's usual HTTP, which shows its sockets to {@link Connections}. Public because Tomcat makes it by its name. */
public final class WatchedProtocol extends Http11NioProtocol {
    public WatchedProtocol() {
        super(new Endpoint());
    }

    void reportTo(Connections connections) {
        ((Endpoint) getEndpoint()).connectionsWatched = connections;
    }

    private static final class Endpoint extends NioEndpoint {
        private @Nullable Connections connectionsWatched;

        /** Tomcat calls it once for each socket that it has accepted, before any byte is read. */
        @Override
        protected boolean setSocketOptions(SocketChannel socket) {
            requireNonNull(connectionsWatched).accepted(socket);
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
                        requireNonNull(connectionsWatched).serve(socket, super::doRun);
                    }
                }
            };
        }
    }
}
