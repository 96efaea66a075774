package org.ubipri.prisec.gateway.broker.network;

import static org.ubipri.prisec.mqtt.spi.websocket.FrameHeader.BINARY;
import static org.ubipri.prisec.mqtt.spi.websocket.FrameHeader.CLOSE;
import static org.ubipri.prisec.mqtt.spi.websocket.FrameHeader.CONTINUATION;
import static org.ubipri.prisec.mqtt.spi.websocket.FrameHeader.EIGHT_BYTE_LENGTH;
import static org.ubipri.prisec.mqtt.spi.websocket.FrameHeader.FINAL;
import static org.ubipri.prisec.mqtt.spi.websocket.FrameHeader.LONGEST_SHORT_FRAME;
import static org.ubipri.prisec.mqtt.spi.websocket.FrameHeader.MASKED;
import static org.ubipri.prisec.mqtt.spi.websocket.FrameHeader.PING;
import static org.ubipri.prisec.mqtt.spi.websocket.FrameHeader.PONG;
import static org.ubipri.prisec.mqtt.spi.websocket.FrameHeader.TEXT;
import static org.ubipri.prisec.mqtt.spi.websocket.FrameHeader.TWO_BYTE_LENGTH;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.codec.http.websocketx.BinaryWebSocketFrame;
import io.netty.handler.codec.http.websocketx.CloseWebSocketFrame;
import io.netty.handler.codec.http.websocketx.PongWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketCloseStatus;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Turns a client's WebSocket frames into a stream of bytes, and the broker's bytes into frames. Netty's decoder would
 * hold a frame until it was whole, outside the {@link InboundFlowControl}'s budget. Here each buffer that is read is
 * unmasked in place and passed on, so nothing is held however large or small the frames are. It runs on the network
 * thread.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Netty reports a failed write or close to the pipeline.
final class WebSocketFrames extends ChannelDuplexHandler {

    private final RefusedConnections refusals;
    private final ByteBuffer header = ByteBuffer.allocate(2 + Long.BYTES + Integer.BYTES);
    private final ByteBuffer control = ByteBuffer.allocate(LONGEST_SHORT_FRAME);
    private WebSocketCloseStatus closeStatus = WebSocketCloseStatus.NORMAL_CLOSURE;
    private byte @Nullable [] unansweredPing;
    private boolean pongInFlight;
    private boolean withinMessage;
    private boolean inputEnded;
    private boolean closeSent;
    private boolean readControl;
    private boolean readData;

    // The frame that is being read. The mask's first byte is for the next byte of the payload.
    private int kind;
    private long remaining;
    private int mask;

    WebSocketFrames(RefusedConnections refusals) {
        this.refusals = refusals;
    }

    @Override
    public void channelRead(ChannelHandlerContext ctx, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        if (inputEnded) {
            bytes.release();
            return;
        }
        int start = bytes.readerIndex();
        int end = start;
        while (bytes.isReadable() && !inputEnded) {
            if (remaining == 0) {
                readHeader(ctx, bytes.readByte());
            } else if (kind < CLOSE) {
                end = unmask(bytes, end);
            } else {
                control.put(unmask(bytes.readByte()));
                if (--remaining == 0) {
                    endControl(ctx);
                }
            }
        }
        if (end > start) {
            readData = true;
            ctx.fireChannelRead(bytes.setIndex(start, end));
        } else {
            bytes.release();
        }
        if (inputEnded) {
            // As when a client shuts its half of TCP: what it sent before is still dealt with.
            ctx.fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);
        }
    }

    /** A read counts as a sign of life, and a proxy's pings must not keep a dead client's session alive. */
    @Override
    public void channelReadComplete(ChannelHandlerContext ctx) {
        boolean onlyControl = readControl && !readData;
        readControl = false;
        readData = false;
        if (!onlyControl) {
            ctx.fireChannelReadComplete();
        }
    }

    @Override
    public void write(ChannelHandlerContext ctx, Object message, ChannelPromise promise) {
        boolean isData = message instanceof ByteBuf bytes && bytes.isReadable();
        ctx.write(isData ? new BinaryWebSocketFrame((ByteBuf) message) : message, promise);
    }

    /** It does not wait for the frame to leave, or a client that had stopped reading could not be disconnected. */
    @Override
    public void close(ChannelHandlerContext ctx, ChannelPromise promise) {
        if (!closeSent && ctx.channel().isActive()) {
            closeSent = true;
            ctx.writeAndFlush(new CloseWebSocketFrame(closeStatus));
        }
        ctx.close(promise);
    }

    private void readHeader(ChannelHandlerContext ctx, byte next) {
        header.put(next);
        if (header.position() < 2) {
            return;
        }
        int first = header.get(0) & 0xff;
        int second = header.get(1) & 0xff;
        int length = second & ~MASKED;
        int lengthBytes = length == EIGHT_BYTE_LENGTH ? Long.BYTES : length == TWO_BYTE_LENGTH ? Short.BYTES : 0;
        if (second < MASKED || !isAllowed(first, length)) {
            refuse(
                    (first & ~FINAL) == TEXT
                            ? WebSocketCloseStatus.INVALID_MESSAGE_TYPE
                            : WebSocketCloseStatus.PROTOCOL_ERROR);
        } else if (header.position() == 2 + lengthBytes + Integer.BYTES) {
            mask = header.getInt(2 + lengthBytes);
            remaining = switch (lengthBytes) {
                case Long.BYTES -> header.getLong(2);
                case Short.BYTES -> header.getChar(2);
                default -> length;
            };
            header.clear();
            beginFrame(ctx, first);
        }
    }

    /** With a reserved bit set, it is of no kind. */
    private boolean isAllowed(int first, int length) {
        return switch (first & ~FINAL) {
            case BINARY -> !withinMessage;
            case CONTINUATION -> withinMessage;
            case CLOSE, PING, PONG -> first >= FINAL && length <= LONGEST_SHORT_FRAME;
            default -> false;
        };
    }

    private void beginFrame(ChannelHandlerContext ctx, int first) {
        kind = first & ~FINAL;
        if (remaining < 0) {
            refuse(WebSocketCloseStatus.PROTOCOL_ERROR);
        } else if (kind < CLOSE) {
            withinMessage = first < FINAL;
        } else if (remaining == 0) {
            endControl(ctx);
        }
    }

    /** Moves what has come of the payload back to {@code target}, over any headers, and returns where it ends. */
    private int unmask(ByteBuf bytes, int target) {
        int count = (int) Math.min(remaining, bytes.readableBytes());
        remaining -= count;
        int done = 0;
        for (; done + Integer.BYTES <= count; done += Integer.BYTES) {
            bytes.setInt(target + done, bytes.readInt() ^ mask);
        }
        for (; done < count; done++) {
            bytes.setByte(target + done, unmask(bytes.readByte()));
        }
        return target + count;
    }

    private byte unmask(byte masked) {
        mask = Integer.rotateLeft(mask, Byte.SIZE);
        return (byte) (masked ^ mask);
    }

    private void endControl(ChannelHandlerContext ctx) {
        readControl = true;
        if (kind == CLOSE) {
            inputEnded = true;
        } else if (kind == PING) {
            unansweredPing = Arrays.copyOf(control.array(), control.position());
            answerPing(ctx);
        }
        control.clear();
    }

    /** One at a time and then only the latest, so that pongs cannot pile up for a client that does not read. */
    private void answerPing(ChannelHandlerContext ctx) {
        byte[] ping = unansweredPing;
        if (ping != null && !pongInFlight && !closeSent) {
            unansweredPing = null;
            pongInFlight = true;
            ctx.writeAndFlush(new PongWebSocketFrame(Unpooled.wrappedBuffer(ping)))
                    .addListener(written -> {
                        pongInFlight = false;
                        answerPing(ctx);
                    });
        }
    }

    private void refuse(WebSocketCloseStatus status) {
        refusals.count(RefusedConnections.Cause.NOT_MQTT);
        closeStatus = status;
        inputEnded = true;
    }
}
