package org.ubipri.prisec.keys.internal.serving;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.eclipse.californium.core.coap.BlockOption;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.network.deduplication.NoDeduplicator;
import org.eclipse.californium.core.server.MessageDeliverer;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.coap.spi.CoapNode;
import org.ubipri.prisec.coap.spi.RequestOptions;
import org.ubipri.prisec.coap.spi.Resources;
import org.ubipri.prisec.keys.spi.link.LinkService;
import org.ubipri.prisec.keys.spi.link.LinkService.Listener;
import org.ubipri.prisec.keys.spi.link.LinkService.Registration;
import org.ubipri.prisec.spi.util.LruMap;

/**
 * Serves the link over CoAP with no broker behind it: keys and hints, and no messages. It asks the service on the
 * network's thread, so the store must be in memory.
 */
public final class CoapLinkServer implements MessageDeliverer, LinkService.Watcher, AutoCloseable {
    private static final Duration ACK_TIMEOUT = Duration.ofSeconds(1);
    private static final int OBSERVERS_PER_DEVICE = 128;

    private final CoapNode node;
    private final LinkService service;
    private final Map<String, Map<Listener, HintObserver>> observers = new HashMap<>();

    private CoapLinkServer(InetSocketAddress bind, LinkService service) {
        // A device never sends a link request twice, so nothing need be remembered for unauthenticated clients.
        this.node = CoapNode.server(bind, ACK_TIMEOUT, new NoDeduplicator());
        this.service = service;
    }

    public static CoapLinkServer start(InetSocketAddress bind, LinkService service) {
        CoapLinkServer server = new CoapLinkServer(bind, service);
        server.node.endpoint().setMessageDeliverer(server);
        try {
            server.node.start();
        } catch (IOException e) {
            throw new PrisecException(
                    Reason.UNREACHABLE,
                    "CoAP cannot listen on UDP port " + bind.getPort() + " of " + bind.getHostString() + " ("
                            + e.getMessage() + "); free that port or choose another",
                    e);
        }
        service.watch(server);
        return server;
    }

    public InetSocketAddress address() {
        return node.endpoint().getAddress();
    }

    @Override
    public void deliverRequest(Exchange exchange) {
        Request request = exchange.getRequest();
        OptionSet options = request.getOptions();
        BlockOption block = options.getBlock1();
        // This server has neither OSCORE nor block-wise bodies.
        if (!options.hasOscore() && (block == null || (block.getNum() == 0 && !block.isM()))) {
            exchange.sendResponse(RequestOptions.withFormat(answer(request), options.hasAccept()));
        } else if (request.isConfirmable()) {
            exchange.sendResponse(new Response(ResponseCode.BAD_OPTION));
        } else {
            exchange.sendReject();
        }
    }

    private Response answer(Request request) {
        if (RequestOptions.asksForProxy(request.getOptions())) {
            return new Response(ResponseCode.PROXY_NOT_SUPPORTED);
        }
        List<String> path = request.getOptions().getUriPath();
        boolean link = path.equals(List.of(Resources.LINK));
        if (link && request.getCode() != Code.POST) {
            return new Response(ResponseCode.METHOD_NOT_ALLOWED);
        }
        if (!link && !(request.getCode() == Code.FETCH && path.equals(List.of(Resources.PUBSUB)))) {
            boolean publication = !path.isEmpty() && path.get(0).equals(Resources.PUBSUB);
            return new Response(publication ? ResponseCode.NOT_IMPLEMENTED : ResponseCode.NOT_FOUND);
        }
        ResponseCode refusal = RequestOptions.refusalOf(request);
        if (refusal != null) {
            return new Response(refusal);
        }
        if (link) {
            return service.answer(request.getPayload())
                    .map(answer -> HintObserver.response(ResponseCode.CHANGED, answer.reply()))
                    .orElseGet(() -> new Response(ResponseCode.UNAUTHORIZED));
        }
        return request.isObserve() ? observe(request) : new Response(ResponseCode.CONTENT);
    }

    /** The server sends no requests, so no response is ever matched. */
    @Override
    public void deliverResponse(Exchange exchange, Response response) {}

    @Override
    public void hint(String device, byte[] frame) {
        node.execute(() -> observers.getOrDefault(device, Map.of()).values().forEach(each -> each.hint(frame)));
    }

    @Override
    public void loggedOut(String device) {
        node.execute(() -> observers.remove(device));
    }

    @Override
    public void close() {
        node.close();
    }

    private Response observe(Request request) {
        Registration listen = service.register(request.getPayload()).orElse(null);
        if (listen == null) {
            return new Response(ResponseCode.UNAUTHORIZED);
        }
        HintObserver observer = observers
                .computeIfAbsent(listen.listener().device(), first -> new LruMap<>(OBSERVERS_PER_DEVICE))
                .compute(
                        listen.listener(),
                        (same, known) -> known == null || known.hasMissedAHint()
                                ? new HintObserver(node, request)
                                : known.reachedBy(request));
        return observer.numbered(HintObserver.response(ResponseCode.CONTENT, listen.reply()));
    }
}
