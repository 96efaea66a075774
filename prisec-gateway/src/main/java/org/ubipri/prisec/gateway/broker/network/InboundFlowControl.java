package org.ubipri.prisec.gateway.broker.network;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.broker.network.LargePacketBudget.Reservation;
import org.ubipri.prisec.gateway.broker.network.RefusedConnections.Cause;
import org.ubipri.prisec.gateway.memory.Allowance;
import org.ubipri.prisec.gateway.memory.MemoryBudget;
import org.ubipri.prisec.gateway.peers.Pace;

/**
 * Limits how fast one connection's bytes reach Artemis, by the length that each packet announces. Artemis would read
 * all that it is sent, however far behind it is, and act on packets even after it had refused the login. It runs on the
 * network thread.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Netty reports a failed close to the pipeline.
final class InboundFlowControl extends ChannelDuplexHandler {
    /** From here on a packet needs a reservation. */
    static final int LARGE_BYTES = MemoryBudget.LARGE_BYTES;

    private static final int CONNECT = 0x10;
    private static final int MAX_CONNECT_BYTES = 128 << 10;
    private static final int MAX_HEADER_BYTES = 5;

    /** For the login, and for a pause within a large packet. */
    private static final int TIMEOUT_SECONDS = 30;

    /** How far a client may be ahead of Artemis. */
    private static final int WINDOW_BYTES = 256 << 10;

    private static final int PACKET_OVERHEAD_BYTES = 256;

    /** Artemis has a packet on the heap once as a message, and once more if it is retained or delivered at once. */
    private static final int COPIES = 2;

    /** What follows the last packet that may pass, if the next is over the limit. */
    enum Event {
        TOO_LARGE
    }

    private enum State {
        CONNECTING,
        AWAITING_LOGIN,
        FLOWING,
        AWAITING_ROOM,
        OVER_THE_LIMIT,
        ENDED
    }

    private final Channel channel;
    private final NetworkLimits network;
    private final Deque<ByteBuf> held = new ArrayDeque<>();
    private final List<Reservation> reservations = new ArrayList<>();
    private final List<Reservation> unmarked = new ArrayList<>();
    private final Map<Reservation, Allowance.Claim> copies = new HashMap<>();
    private @Nullable ChannelHandlerContext context;
    private @Nullable Future<?> timer;
    private @Nullable String device;
    private @Nullable Reservation reservation;
    private State state = State.CONNECTING;
    private boolean passing;
    private boolean inputEnded;
    private int silentSeconds;
    private int readingSeconds;

    // The packet that is being read.
    private int headerBytes;
    private int length;
    private int remaining;

    // The weight of all whole packets, of those before the latest marker, and of those that Artemis is done with.
    private long passed;
    private long marked;
    private long done;

    InboundFlowControl(Channel channel, NetworkLimits network) {
        this.channel = channel;
        this.network = network;
    }

    /** A null device is the gateway itself, whose large packets have had to find room on their way in. */
    void loggedIn(@Nullable String name) {
        if (state == State.AWAITING_LOGIN) {
            device = name;
            stopTimer();
            network.connections().loggedIn(channel, name);
            state = State.FLOWING;
            resume();
        }
    }

    @Override
    public void handlerAdded(ChannelHandlerContext ctx) {
        context = ctx;
        timer = ctx.executor().schedule(() -> refuse(Cause.TOO_SLOW), TIMEOUT_SECONDS, SECONDS);
        network.connections().enter(channel);
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext ctx) {
        state = State.ENDED;
        stopTimer();
        dropHeld();
        reservations.forEach(this::giveBack);
    }

    @Override
    public void channelRead(ChannelHandlerContext ctx, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        silentSeconds = 0;
        held.add(bytes);
        if (isUnauthenticated()) {
            // Its capacity, since that is what holding it takes.
            network.connections().received(channel, bytes.capacity());
        }
        passHeldBytes();
    }

    /** A decoder that lacks the rest of a packet asks for more, whether or not reading is paused. */
    @Override
    public void read(ChannelHandlerContext ctx) {
        if (channel.config().isAutoRead()) {
            ctx.read();
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext ctx, Object event) {
        if (event instanceof ChannelInputShutdownEvent) {
            inputEnded = true;
            passHeldBytes();
        } else {
            ctx.fireUserEventTriggered(event);
        }
    }

    /** Artemis would log each reset and each failed TLS handshake. */
    @Override
    public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
        if (state == State.CONNECTING || state == State.ENDED) {
            channel.close();
        } else {
            ctx.fireExceptionCaught(cause);
        }
    }

    private void resume() {
        passHeldBytes();
        requireNonNull(context).fireChannelReadComplete();
    }

    private void passHeldBytes() {
        if (passing) {
            return;
        }
        passing = true;
        ChannelHandlerContext ctx = requireNonNull(context);
        while (!held.isEmpty() && mayPass()) {
            ByteBuf bytes = held.element();
            int count = scan(bytes);
            if (state != State.ENDED) {
                ctx.fireChannelRead(count == bytes.readableBytes() ? held.remove() : bytes.readRetainedSlice(count));
                mark();
            }
        }
        passing = false;
        if (state == State.OVER_THE_LIMIT) {
            state = State.ENDED;
            ctx.fireUserEventTriggered(Event.TOO_LARGE);
        }
        if (state == State.ENDED) {
            dropHeld();
        } else if (inputEnded && state == State.CONNECTING) {
            channel.close();
        } else if (inputEnded && held.isEmpty() && state != State.AWAITING_LOGIN) {
            inputEnded = false;
            ctx.fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);
        }
        // Reading goes on during the login, since a board may publish and hang up without waiting for it.
        channel.config().setAutoRead(held.isEmpty() || state == State.AWAITING_LOGIN);
    }

    private boolean isUnauthenticated() {
        return state == State.CONNECTING || state == State.AWAITING_LOGIN;
    }

    private boolean mayPass() {
        return state == State.CONNECTING || (state == State.FLOWING && passed - done < WINDOW_BYTES);
    }

    /** Returns how many of the bytes may pass now. */
    private int scan(ByteBuf bytes) {
        int count = 0;
        while (count < bytes.readableBytes() && mayPass()) {
            if (remaining == 0) {
                readHeader(bytes.getUnsignedByte(bytes.readerIndex() + count++));
            } else if (remaining == 1 && lacksRoomForCopies()) {
                askForCopies();
            } else {
                int step = Math.min(remaining - (lacksRoomForCopies() ? 1 : 0), bytes.readableBytes() - count);
                count += step;
                remaining -= step;
                if (remaining == 0) {
                    endPacket();
                }
            }
        }
        // Without the end of its length, the decoder does not refuse that packet before we do.
        return state == State.OVER_THE_LIMIT ? count - 1 : count;
    }

    private void readHeader(int next) {
        if (++headerBytes == 1) {
            length = 0;
            if (state == State.CONNECTING && next != CONNECT) {
                refuse(Cause.NOT_MQTT);
            }
            return;
        }
        length |= (next & 0x7f) << (7 * (headerBytes - 2));
        if (next < 0x80) {
            headerBytes = 0;
            beginPacket();
        } else if (headerBytes == MAX_HEADER_BYTES) {
            refuse(Cause.NOT_MQTT);
        }
    }

    private void beginPacket() {
        remaining = length;
        if (state == State.CONNECTING && length > MAX_CONNECT_BYTES) {
            refuse(Cause.TOO_LARGE);
        } else if (state == State.FLOWING && length > network.packetBytes()) {
            state = State.OVER_THE_LIMIT;
        } else if (length >= LARGE_BYTES && device != null) {
            reserveMemory(device);
        } else if (length == 0) {
            endPacket();
        }
    }

    private void reserveMemory(String name) {
        state = State.AWAITING_ROOM;
        reservation = new Reservation(name, length, this::roomGranted);
        reservations.add(reservation);
        readingSeconds = 0;
        timer = channel.eventLoop().scheduleAtFixedRate(this::watchLargePacket, 1, 1, SECONDS);
        network.largePackets().ask(reservation);
    }

    private boolean lacksRoomForCopies() {
        return reservation != null && !copies.containsKey(reservation);
    }

    /** Only with the packet's last byte in hand, so that a slow client holds no memory that other protocols share. */
    private void askForCopies() {
        state = State.AWAITING_ROOM;
        copies.put(reservation, MemoryBudget.OF_THIS_PROCESS.incoming().ask((long) COPIES * length, this::roomGranted));
    }

    private void roomGranted() {
        later(() -> state = state == State.AWAITING_ROOM ? State.FLOWING : state);
    }

    private void giveBack(Reservation spent) {
        network.largePackets().giveBack(spent);
        Allowance.Claim claim = copies.remove(spent);
        if (claim != null) {
            claim.close();
        }
    }

    private void watchLargePacket() {
        if (!mayPass()) {
            // It is we who keep it waiting, so its keep-alive must not run out.
            requireNonNull(context).fireChannelRead(new ProgressMarker(() -> {}));
            silentSeconds = 0;
            return;
        }
        boolean trickles = Pace.isTooSlow((long) length - remaining, SECONDS.toMillis(++readingSeconds));
        if (++silentSeconds > TIMEOUT_SECONDS
                || (trickles && network.largePackets().keepsOthersWaiting())) {
            refuse(Cause.TOO_SLOW);
        }
    }

    private void endPacket() {
        if (state == State.CONNECTING) {
            state = State.AWAITING_LOGIN;
            return;
        }
        passed += PACKET_OVERHEAD_BYTES + length;
        if (reservation != null) {
            stopTimer();
            unmarked.add(reservation);
            reservation = null;
        }
    }

    private void mark() {
        if (passed - marked >= LARGE_BYTES) {
            marked = passed;
            long upTo = passed;
            List<Reservation> spent = List.copyOf(unmarked);
            unmarked.clear();
            requireNonNull(context)
                    .fireChannelRead(new ProgressMarker(() -> later(() -> {
                        done = upTo;
                        reservations.removeAll(spent);
                        spent.forEach(this::giveBack);
                    })));
        }
    }

    /** From any thread. */
    private void later(Runnable change) {
        if (channel.isOpen()) {
            channel.eventLoop().execute(() -> {
                change.run();
                if (state != State.ENDED && (!held.isEmpty() || inputEnded)) {
                    resume();
                }
            });
        }
    }

    private void refuse(Cause cause) {
        state = State.ENDED;
        network.refusals().count(cause);
        channel.close();
    }

    private void stopTimer() {
        requireNonNull(timer).cancel(false);
    }

    private void dropHeld() {
        held.forEach(ByteBuf::release);
        held.clear();
    }
}
