package org.ubipri.prisec.bench.network;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.bench.network.Competitor.Done;

/**
 * CoAP clients, each with a socket of its own and one confirmable POST at a time. One thread drives them with as little
 * CoAP as will do, to leave the processor to the server. Any answer but 2.04 ends the run.
 */
final class CoapClients {
    /** Each segment of the path must be shorter than 13 bytes. {@code check} throws if the answer's body is wrong. */
    record Post(List<String> path, byte[] body, Consumer<byte[]> check) {}

    /** Requests that follow one another. The next is asked for once the last one's answer has been checked. */
    interface Conversation {
        /** Null at the end. */
        @Nullable
        Post next();
    }

    private static final byte CONFIRMABLE_WITH_TWO_BYTE_TOKEN = 0x42;
    private static final byte POST = 0x02;
    private static final byte CHANGED = 0x44;
    private static final int URI_PATH = 11;
    private static final byte BODY_FOLLOWS = -1;
    private static final int HEADER_BYTES = 6;
    private static final long TIMEOUT_MILLIS = 600_000;

    private final Selector selector = Selector.open();
    private final List<Client> clients = new ArrayList<>();
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(2048);

    private static final class Client {
        final int index;
        final DatagramChannel socket;
        short messageId;
        long sentAt;

        @Nullable
        Post post;

        Conversation conversation = () -> null;
        long dueAt;

        Client(int index, DatagramChannel socket) {
            this.index = index;
            this.socket = socket;
        }
    }

    CoapClients(InetSocketAddress server, int count) throws IOException {
        this(List.of(server), count);
    }

    /** The clients are dealt out among the servers. */
    CoapClients(List<InetSocketAddress> servers, int count) throws IOException {
        for (int i = 0; i < count; i++) {
            InetSocketAddress server = servers.get(i % servers.size());
            Client client = new Client(i, DatagramChannel.open().connect(server));
            client.socket.configureBlocking(false).register(selector, SelectionKey.OP_READ, client);
            clients.add(client);
        }
    }

    /** {@code next} makes the next request of the client with that index. Its time is in no latency. */
    Competitor.Work posting(IntFunction<Post> next) {
        return deadline -> run(deadline, next);
    }

    private Done run(long deadline, IntFunction<Post> next) throws IOException {
        LongStream.Builder latencies = LongStream.builder();
        for (Client client : clients) {
            send(client, next.apply(client.index));
        }
        for (int waiting = clients.size(); waiting > 0; ) {
            if (selector.select(TIMEOUT_MILLIS) == 0) {
                throw new IllegalStateException(waiting + " requests got no answer");
            }
            for (SelectionKey key : selector.selectedKeys()) {
                Client client = (Client) key.attachment();
                latencies.add(receive(client));
                if (System.nanoTime() - deadline < 0) {
                    send(client, next.apply(client.index));
                } else {
                    waiting--;
                }
            }
            selector.selectedKeys().clear();
        }
        long[] all = latencies.build().toArray();
        return new Done(all.length, all);
    }

    /**
     * Begins conversations at an even pace until all have begun or the deadline has come. One that finds no client free
     * waits for one. Each latency runs from when the conversation was due to its end, and the count is of requests.
     */
    Done converse(double perSecond, long most, long deadline, Supplier<Conversation> next) throws IOException {
        Deque<Client> free = new ArrayDeque<>(clients);
        LongStream.Builder latencies = LongStream.builder();
        long start = System.nanoTime();
        long lastAnswer = start;
        long requests = 0;
        for (long begun = 0; ; ) {
            long now = System.nanoTime();
            long due = start + (long) (begun * 1e9 / perSecond);
            boolean more = begun < most && now - deadline < 0;
            if (more && due - now <= 0 && !free.isEmpty()) {
                Client client = free.remove();
                client.conversation = next.get();
                client.dueAt = due;
                send(client, requireNonNull(client.conversation.next()));
                begun++;
            } else if (free.size() == clients.size()) {
                if (!more) {
                    return new Done(requests, latencies.build().toArray());
                }
                LockSupport.parkNanos(due - now);
            } else if (selector.select(1) > 0) {
                lastAnswer = now;
                requests += selector.selectedKeys().size();
                goOn(free, latencies);
            } else if (NANOSECONDS.toMillis(now - lastAnswer) > TIMEOUT_MILLIS) {
                throw new IllegalStateException(clients.size() - free.size() + " requests got no answer");
            }
        }
    }

    private void goOn(Deque<Client> free, LongStream.Builder latencies) throws IOException {
        for (SelectionKey key : selector.selectedKeys()) {
            Client client = (Client) key.attachment();
            receive(client);
            Post following = client.conversation.next();
            if (following == null) {
                latencies.add(System.nanoTime() - client.dueAt);
                free.add(client);
            } else {
                send(client, following);
            }
        }
        selector.selectedKeys().clear();
    }

    /** Sends each of these requests, as fast as they are answered. */
    void postAll(int count, IntFunction<Post> post) throws IOException {
        PrimitiveIterator.OfInt indexes = IntStream.range(0, count).iterator();
        converse(Double.POSITIVE_INFINITY, count, System.nanoTime() + Long.MAX_VALUE / 2, () -> {
            Deque<Post> only = new ArrayDeque<>(List.of(post.apply(indexes.nextInt())));
            return only::poll;
        });
    }

    private void send(Client client, Post post) throws IOException {
        client.post = post;
        client.messageId++;
        buffer.clear().put(CONFIRMABLE_WITH_TWO_BYTE_TOKEN).put(POST);
        buffer.putShort(client.messageId).putShort(client.messageId);
        int delta = URI_PATH;
        for (String segment : post.path()) {
            byte[] bytes = segment.getBytes(UTF_8);
            buffer.put((byte) (delta << 4 | bytes.length)).put(bytes);
            delta = 0;
        }
        buffer.put(BODY_FOLLOWS).put(post.body()).flip();
        client.sentAt = System.nanoTime();
        client.socket.write(buffer);
    }

    /** Returns the latency. */
    private long receive(Client client) throws IOException {
        int length = client.socket.read(buffer.clear());
        long latency = System.nanoTime() - client.sentAt;
        if (length < HEADER_BYTES || buffer.get(1) != CHANGED || buffer.getShort(2) != client.messageId) {
            throw new IllegalStateException("expected 2.04, and got the code " + (buffer.get(1) & 0xff));
        }
        byte[] body = new byte[Math.max(0, length - HEADER_BYTES - 1)];
        buffer.get(length - body.length, body);
        requireNonNull(client.post).check().accept(body);
        return latency;
    }
}
