package org.ubipri.prisec.gateway.broker.network;

import static io.netty.handler.codec.http.HttpHeaderNames.CONNECTION;
import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_LENGTH;
import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_TYPE;
import static io.netty.handler.codec.http.HttpHeaderNames.SEC_WEBSOCKET_PROTOCOL;
import static io.netty.handler.codec.http.HttpHeaderNames.SEC_WEBSOCKET_VERSION;
import static io.netty.handler.codec.http.HttpHeaderNames.UPGRADE;
import static io.netty.handler.codec.http.HttpResponseStatus.BAD_REQUEST;
import static io.netty.handler.codec.http.HttpResponseStatus.REQUEST_HEADER_FIELDS_TOO_LARGE;
import static io.netty.handler.codec.http.HttpResponseStatus.SWITCHING_PROTOCOLS;
import static io.netty.handler.codec.http.HttpResponseStatus.UPGRADE_REQUIRED;
import static io.netty.handler.codec.http.HttpVersion.HTTP_1_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.HttpResponseEncoder;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.websocketx.WebSocket13FrameEncoder;
import io.netty.handler.codec.http.websocketx.WebSocketHandshakeException;
import io.netty.handler.codec.http.websocketx.WebSocketServerHandshaker13;
import java.util.ArrayList;
import java.util.List;
import org.ubipri.prisec.gateway.broker.network.RefusedConnections.Cause;

/**
 * Opens a WebSocket, on any path, for a connection that starts with an HTTP GET, and steps aside for any other. The
 * {@link InboundFlowControl} behind it already counts the connection and times its login, and sees only MQTT either
 * way. Any origin may connect, since the login is in MQTT and never in a cookie.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Netty reports a failed write or close to the pipeline.
final class WebSocketUpgrade extends HttpRequestDecoder {
    /** A browser sends the cookies of every port of the host. */
    static final int MAX_BYTES = 16 << 10;

    private static final int BLANK_LINE = 0x0d0a0d0a;

    private final NetworkLimits network;
    private int searched;
    private int lastFour;
    private boolean refused;

    WebSocketUpgrade(NetworkLimits network) {
        super(new HttpDecoderConfig().setMaxInitialLineLength(MAX_BYTES).setMaxHeaderSize(MAX_BYTES));
        this.network = network;
    }

    /** The head is parsed only once it is whole, since parsed headers take many times the bytes that were counted. */
    @Override
    protected void decode(ChannelHandlerContext ctx, ByteBuf in, List<Object> unused) throws Exception {
        if (refused) {
            in.skipBytes(in.readableBytes());
        } else if (in.getByte(in.readerIndex()) != 'G') {
            ctx.pipeline().remove(this);
        } else if (hasWholeHead(ctx, in)) {
            List<Object> parsed = new ArrayList<>();
            super.decode(ctx, in.readSlice(searched), parsed);
            boolean valid = !parsed.isEmpty()
                    && parsed.get(0) instanceof HttpRequest request
                    && request.decoderResult().isSuccess();
            answer(ctx, valid ? answerTo((HttpRequest) parsed.get(0)) : refusal(BAD_REQUEST), Cause.NOT_MQTT);
        } else if (searched == MAX_BYTES) {
            answer(ctx, refusal(REQUEST_HEADER_FIELDS_TOO_LARGE), Cause.TOO_LARGE);
        }
    }

    private boolean hasWholeHead(ChannelHandlerContext ctx, ByteBuf in) {
        int before = searched;
        while (lastFour != BLANK_LINE && searched < Math.min(in.readableBytes(), MAX_BYTES)) {
            lastFour = lastFour << 8 | in.getUnsignedByte(in.readerIndex() + searched++);
        }
        network.connections().received(ctx.channel(), searched - before);
        return lastFour == BLANK_LINE;
    }

    private static FullHttpResponse answerTo(HttpRequest request) {
        if (!"13".equals(request.headers().get(SEC_WEBSOCKET_VERSION))) {
            FullHttpResponse answer = refusal(UPGRADE_REQUIRED);
            answer.headers().set(UPGRADE, "websocket").add(CONNECTION, UPGRADE).set(SEC_WEBSOCKET_VERSION, "13");
            return answer;
        }
        try {
            FullHttpResponse answer = new Handshake().answerTo(request);
            return answer.headers().contains(SEC_WEBSOCKET_PROTOCOL) ? answer : refusal(BAD_REQUEST);
        } catch (WebSocketHandshakeException e) {
            return refusal(BAD_REQUEST);
        }
    }

    private static FullHttpResponse refusal(HttpResponseStatus status) {
        ByteBuf text = Unpooled.copiedBuffer(
                "This is an MQTT broker. Connect with MQTT, or with a WebSocket whose subprotocol is mqtt.\n",
                US_ASCII);
        FullHttpResponse answer = new DefaultFullHttpResponse(HTTP_1_1, status, text);
        answer.headers()
                .set(CONTENT_TYPE, "text/plain")
                .set(CONTENT_LENGTH, text.readableBytes())
                .set(CONNECTION, "close");
        return answer;
    }

    /** {@code cause} is counted if the answer is a refusal. */
    private void answer(ChannelHandlerContext ctx, FullHttpResponse answer, Cause cause) {
        refused = !answer.status().equals(SWITCHING_PROTOCOLS);
        if (refused) {
            network.refusals().count(cause);
        }
        ctx.pipeline().addBefore(ctx.name(), "http-answer", new HttpResponseEncoder());
        ctx.writeAndFlush(answer);
        if (refused) {
            ctx.close();
        } else {
            ctx.pipeline().replace("http-answer", "frame-encoder", new WebSocket13FrameEncoder(false));
            ctx.pipeline().addAfter(ctx.name(), "frames", new WebSocketFrames(network.refusals()));
            ctx.pipeline().remove(this);
        }
    }

    /** For Netty's answer alone. Its whole handshake would install a decoder that holds each frame until it is whole. */
    private static final class Handshake extends WebSocketServerHandshaker13 {
        /** Clients of MQTT 3.1 use the second name. */
        Handshake() {
            super("", "mqtt,mqttv3.1", false, 0);
        }

        FullHttpResponse answerTo(HttpRequest head) {
            DefaultFullHttpRequest request =
                    new DefaultFullHttpRequest(HTTP_1_1, head.method(), "/", Unpooled.EMPTY_BUFFER);
            // Netty looks only at the first of several lines of subprotocols.
            request.headers()
                    .set(head.headers())
                    .set(SEC_WEBSOCKET_PROTOCOL, String.join(",", head.headers().getAll(SEC_WEBSOCKET_PROTOCOL)));
            return newHandshakeResponse(request, null);
        }
    }
}
