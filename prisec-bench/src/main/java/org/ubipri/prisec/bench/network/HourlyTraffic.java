package org.ubipri.prisec.bench.network;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.bench.network.CoapClients.Conversation;
import org.ubipri.prisec.bench.network.CoapClients.Post;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.MessageCipher;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.protocol.ProofKeys;

/**
 * What the devices of an {@link HourlySite} ask of the gateway, in a random order that repeats. For each device, an hour
 * passes between its turns, so its lease is over and every 24th turn needs a new key.
 */
final class HourlyTraffic {
    private static final byte[] PAYLOAD = new byte[LinkRequester.PAYLOAD_BYTES];

    /** An older key might retire between its renewal and the message, which the gateway would refuse. */
    private static final int OLDEST_KEY_SECONDS = HourlySite.HOURS_PER_KEY * 3600 - 60;

    private final HourlySite site;
    private final List<Integer> order;
    private final List<LinkRequester> readers;

    /** A device keeps its run, and the gateway a row for each run that has asked for a key. */
    private final Map<Integer, Replaced> replaced = new HashMap<>();

    private long turns;

    private record Replaced(LinkRequester run, LinkReply.Grant grant) {}

    HourlyTraffic(HourlySite site) {
        this.site = site;
        this.order = IntStream.range(0, site.devices()).boxed().collect(Collectors.toCollection(ArrayList::new));
        Collections.shuffle(order, new Random(1));
        this.readers = IntStream.range(0, site.environments())
                .mapToObj(environment -> new LinkRequester(site.readerIn(environment)))
                .toList();
    }

    /** The next device renews its key or gets a new one, and publishes. Its reader then renews or fetches that key. */
    Conversation nextMessage() {
        Turn turn = new Turn(order.get((int) (turns % order.size())), turns / order.size());
        turns++;
        return turn::next;
    }

    private final class Turn {
        private final Deque<Supplier<Post>> steps = new ArrayDeque<>();
        private final int device;
        private final long hour;
        private final String topic;
        private final LinkRequester writer;
        private final LinkRequester reader;

        Turn(int device, long hour) {
            this.device = device;
            this.hour = hour;
            this.topic = HourlySite.topicOf(device);
            Replaced known = replaced.get(device);
            this.writer = known == null ? new LinkRequester(SeededSite.secretsOf(device), topic) : known.run();
            this.reader = readers.get(HourlySite.environmentOf(device));
            long keyId = known == null
                    ? site.seeded().activeKeyOf(device)
                    : known.grant().keyId();
            steps.add(() -> writer.renew(keyId, renewal -> {
                if (renewal.lease().retired()
                        || renewal.ageSeconds() > OLDEST_KEY_SECONDS
                        || (device + hour) % HourlySite.HOURS_PER_KEY == 0) {
                    steps.add(() -> writer.write(this::sendUnder));
                } else {
                    steps.add(() -> publish(
                            known == null ? seededCipher(keyId) : known.grant().cipher()));
                    steps.add(() -> reader.renew(keyId));
                }
            }));
        }

        @Nullable
        Post next() {
            return steps.isEmpty() ? null : steps.remove().get();
        }

        private void sendUnder(LinkReply.Grant grant) {
            replaced.put(device, new Replaced(writer, grant));
            steps.add(() -> publish(grant.cipher()));
            steps.add(() -> reader.read(grant.keyId()));
        }

        private Post publish(MessageCipher cipher) {
            byte[] envelope = cipher.seal(MessageType.LIVE, hour, 0, topic, MessageCipher.NO_BINDING, PAYLOAD);
            return new Post(List.of(("ps/" + topic).split("/", -1)), envelope, body -> {});
        }

        private static MessageCipher seededCipher(long keyId) {
            List<KeyMaterial> secrets = HourlySite.secretsOf(keyId);
            return new MessageCipher(
                    keyId, HourlySite.SUITE, secrets.get(0), ProofKeys.ofWriter(HourlySite.PROOF, secrets.get(1)));
        }
    }
}
