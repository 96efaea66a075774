package org.ubipri.prisec.client.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.coap.spi.Notification;
import org.ubipri.prisec.keys.spi.custody.ReportIntake;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.Binding;
import org.ubipri.prisec.spi.protocol.ChannelKind;
import org.ubipri.prisec.spi.protocol.Declaration;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.protocol.FreshKey;
import org.ubipri.prisec.spi.protocol.Hint;
import org.ubipri.prisec.spi.protocol.Implementation;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.MessageCipher;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.protocol.Proof;
import org.ubipri.prisec.spi.protocol.ProofKeys;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.suite.Suite;

/**
 * Any bytes inside a valid seal, against the real key service and the real client. An input is a row of steps, each a
 * byte that says what happens and then its bytes.
 */
class LinkFuzzTest {
    private static final String BETWEEN_STEPS = "\u00fe\u00fe";
    private static final List<String> SENDERS = List.of("guest", "node", "outsider", "admin");
    private static final String TOPIC = "home/admin/t";
    private static final KeyMaterial KEY = KeyMaterial.copyOf(new byte[16]);
    private static final ProofKeys WRITERS = ProofKeys.ofWriter(new Proof(Proof.Form.PROVEN, 2), KEY);
    private static final byte[] DIRECT = Binding.ofRequest(1, "");
    private static final FreshKey FRESH = FreshKey.generate();
    private static final byte[] PAYLOAD = Simulation.bytes("21.5");

    private final Simulation world = new Simulation();

    /** A step's low two bits choose the sender, and the next two the door: link, observe, report, or link unsealed. */
    static Stream<byte[]> requests() {
        byte[] write = new LinkRequest.Write("home/guest/t", 16, 80, Abilities.TAGS).encode();
        LinkRequest read = new LinkRequest.Read(1, Abilities.TAGS_AND_SIGNATURES);
        LinkRequest check = new LinkRequest.Check(1, 0, new byte[30], new byte[16]);
        LinkRequest batch = new LinkRequest.Batch(List.of(read, check, new LinkRequest.Renew(1, 5)));
        return Stream.of(
                steps(step(0, batch.encode()), step(2, batch.encode()), step(0, check.encode())),
                steps(
                        step(0, FRESH.wrap(batch).encode()),
                        step(2, FRESH.wrap(read).encode())),
                steps(step(0, new LinkRequest.Read(1, Abilities.PLAIN_ONLY).encode())),
                steps(
                        step(
                                0,
                                new LinkRequest.Listen(
                                                "#", Abilities.TAGS, new Declaration(0x8004, Implementation.PYTHON))
                                        .encode()),
                        step(
                                0,
                                new LinkRequest.Read(
                                                1, Abilities.TAGS, new Declaration(1L << 63, Implementation.PYTHON))
                                        .encode())),
                steps(
                        step(0, write),
                        step(1, new LinkRequest.Read(2, Abilities.TAGS).encode()),
                        step(0, new LinkRequest.Renew(2, 5).encode())),
                steps(
                        step(3, new LinkRequest.Write("locks/node/c", 0, 255, Abilities.TAGS).encode()),
                        step(0, new LinkRequest.Read(2, Abilities.TAGS).encode())),
                steps(
                        step(4, new LinkRequest.Listen("home/#", Abilities.TAGS).encode()),
                        step(2, new LinkRequest.Listen("+/+/c", Abilities.TAGS).encode())),
                steps(step(9, new byte[] {5, 'x'}), step(8, new byte[] {5}), step(12, new byte[] {
                    (byte) 0xB2, 1, 1, 1, 0
                })));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource
    void requests(byte[] input) {
        world.channel("t", "home/{writer}/t", "state", "");
        world.channel("c", "locks/{reader}/c", "commands", "'write': 'ADMIN', 'read': 'BASIC'");
        world.enter("guest", AccessLevel.GUEST);
        world.enter("node", AccessLevel.BASIC, "{'profile': 'esp32', 'reportTopic': 'home/node/t'}");
        world.enter("outsider", AccessLevel.BLOCKED);
        assertThat(world.enter("admin", AccessLevel.ADMIN).send(TOPIC, "first")).isNull();
        ReportIntake reports = world.service.newReportIntake();
        long sequence = 0;
        for (byte[] step : stepsOf(input)) {
            DeviceSecrets sender = world.secrets.get(SENDERS.get(step[0] & 3));
            byte[] body = Arrays.copyOfRange(step, 1, step.length);
            RequestHeader header = new RequestHeader(sender.number(), 1, sequence++);
            byte[] frame = sender.linkCipher().sealRequest(header, body);
            switch (step[0] >> 2 & 3) {
                case 0 ->
                    world.service.answer(frame).ifPresent(answer -> checkReply(sender, header, body, answer.reply()));
                case 1 ->
                    world.service.register(frame).ifPresent(answer -> checkReply(sender, header, body, answer.reply()));
                case 2 ->
                    checkReport(reports, frame, sender.device().equals("node") && body.length > 0 && body[0] == 5);
                default -> {
                    assertThat(world.service.answer(body)).isEmpty();
                    assertThat(world.service.verifies("home/guest/t", body)).isFalse();
                    checkReport(reports, body, false);
                }
            }
            world.flush();
        }
    }

    static Stream<byte[]> replies() {
        byte[] grant = grant(WRITERS.forReader(7, Suite.AES_128_GCM, 1));
        byte[] hint = new Hint(List.of(7L)).encode();
        byte[] renewal = new LinkReply.Renewal(new LinkReply.Lease(true, 1), 9, LinkReply.Terms.of(KEY, 60)).encode();
        return Stream.of(
                steps(
                        step(3, new byte[] {7, 0}),
                        step(0, grant(WRITERS.forReader(7, Suite.AES_128_GCM, 0))),
                        step(0, new byte[] {0}),
                        step(3, new byte[] {7, 1}),
                        step(0, new byte[] {10})),
                steps(step(3, new byte[] {7, 0}), step(0, grant(ProofKeys.PLAIN))),
                steps(
                        step(1),
                        step(0, grant(WRITERS)),
                        step(2, hint),
                        step(0, renewal),
                        step(6, new byte[] {20}),
                        step(1)),
                steps(
                        step(3, new byte[] {7, 0}),
                        step(0, grant),
                        step(3, new byte[] {7, 1}),
                        step(2, hint),
                        step(0, new byte[] {5})),
                steps(step(4, new byte[] {7, 2}), step(0, grant), step(7), step(0, new byte[] {0})),
                steps(
                        step(
                                5,
                                new Notification(TOPIC, message(new byte[] {7, 3}, MessageCipher.NO_BINDING))
                                        .slice(0, 99)),
                        step(0, grant)),
                steps(step(2, new byte[] {(byte) 0xB4}), step(0, new byte[] {7})));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource
    void replies(byte[] input) throws BadFrameException {
        world.channel("t", "home/{writer}/t", "state", "");
        Peer client = world.enter("admin", AccessLevel.ADMIN).listening("home/#");
        world.gatewayUp = false;
        List<Promise<?>> outcomes = new ArrayList<>();
        for (byte[] step : stepsOf(input)) {
            byte[] bytes = Arrays.copyOfRange(step, 1, step.length);
            switch (step[0] & 7) {
                case 0 ->
                    client.onLinkFrame(reply(client.secrets, world.requests.get(world.requests.size() - 1), bytes));
                case 1 -> outcomes.add(client.enqueue(TOPIC, PAYLOAD, MessageType.LIVE).outcome);
                case 2 -> client.onLinkFrame(bytes);
                case 3 -> client.onMessage(new Simulation.Sent(TOPIC, message(bytes, MessageCipher.NO_BINDING)));
                case 4 -> {
                    Promise<DirectKeys.Opened> opened = new Promise<>();
                    client.session.direct.open(TOPIC, DIRECT, Envelope.parse(message(bytes, DIRECT)), true, opened);
                    outcomes.add(opened);
                }
                case 5 -> notify(client, bytes);
                case 6 -> world.pass(bytes.length == 0 ? 100 : 500L * (bytes[0] & 0xff));
                default -> client.session.onReconnect();
            }
            world.flush();
        }
        world.pass(60_000);
        assertThat(outcomes).allMatch(Promise::isDone);
        assertThat(client.messages)
                .allSatisfy(message -> assertThat(message.payload()).isEqualTo(PAYLOAD));
    }

    private static byte[] grant(ProofKeys keys) {
        LinkReply.Lease lease = new LinkReply.Lease(false, 60);
        LinkReply.Proving proving = new LinkReply.Proving(keys, 1_800_000_000, 9);
        return new LinkReply.Grant(lease, 7, Suite.AES_128_GCM, ChannelKind.STATE, KEY, "home/+/t", "admin", proving)
                .encode();
    }

    /** The bytes go inside FRESH's seal too, where the request has one. */
    private static byte[] reply(DeviceSecrets device, byte[] request, byte[] bytes) throws BadFrameException {
        RequestHeader header = RequestHeader.parse(request);
        LinkRequest asked = LinkRequest.parse(device.linkCipher().openRequest(header, request));
        byte[] body = asked instanceof LinkRequest.Fresh fresh
                ? FreshKey.seal(fresh, header, bytes).encode()
                : bytes;
        return device.linkCipher().sealReply(header, body);
    }

    private static void checkReply(DeviceSecrets sender, RequestHeader header, byte[] body, byte[] frame) {
        try {
            byte[] answer = sender.linkCipher().openReply(header, frame);
            if (answer[0] != 0) {
                return;
            }
            LinkRequest request = LinkRequest.parse(body);
            LinkReply reply = LinkReply.parse(request, answer);
            if (request instanceof LinkRequest.Fresh fresh) {
                assertThat(reply).isInstanceOf(LinkReply.Sealed.class);
                reply = FRESH.open(fresh, header, reply);
            }
            List<LinkReply> parts = reply instanceof LinkReply.Answers answers ? answers.parts() : List.of(reply);
            for (int i = 0; i < parts.size(); i++) {
                if (parts.get(i) instanceof LinkReply.Grant grant) {
                    checkGrant(sender, grant);
                } else if (parts.get(i) instanceof LinkReply.Ok) {
                    assertThat(request.parts().get(i))
                            .as("no made-up proof passes")
                            .isInstanceOf(LinkRequest.Listen.class);
                }
            }
        } catch (BadFrameException e) {
            throw new AssertionError("the reply does not open, or agrees to what is no request", e);
        }
    }

    private static void checkGrant(DeviceSecrets sender, LinkReply.Grant grant) {
        assertThat(sender.device()).isNotEqualTo("outsider");
        assertThat(grant.proving().keys().proof().isProven()).isTrue();
        if (grant.kind() == ChannelKind.COMMANDS) {
            assertThat(grant.writer()).isEqualTo("admin");
            assertThat(sender.device())
                    .isNotEqualTo("guest")
                    .isIn("admin", grant.scope().split("/", -1)[1]);
        } else {
            assertThat(grant.scope()).isEqualTo("home/" + grant.writer() + "/t");
        }
    }

    private void checkReport(ReportIntake reports, byte[] frame, boolean isNodesReport) {
        ReportIntake.Taken taken =
                reports.take(List.of(new ReportIntake.Arrival(frame, false))).get(0);
        try {
            // It has no envelope yet while its device may have no new key.
            byte[] envelope = taken.publication().envelope();
            assertThat(envelope == null || world.service.verifies("home/node/t", envelope))
                    .isTrue();
            assertThat(isNodesReport).isTrue();
        } catch (PrisecException refusal) {
            assertThat(isNodesReport && frame.length <= RequestHeader.MAX_FRAME_BYTES)
                    .isFalse();
        }
    }

    private static void notify(Peer client, byte[] body) {
        try {
            Notification notification = Notification.parse(body);
            client.onMessage(new Simulation.Sent(notification.topic(), notification.frame()));
        } catch (BadFrameException refusal) {
            assertThat(refusal.reason()).isEqualTo(Reason.MALFORMED);
        }
    }

    /** Sealed under the key that the seeds grant. The bytes give its key id and counter. */
    private static byte[] message(byte[] bytes, byte[] binding) {
        byte[] fields = Arrays.copyOf(bytes, 2);
        return new MessageCipher(fields[0], Suite.AES_128_GCM, KEY, WRITERS)
                .seal(
                        fields[1] < 0 ? MessageType.RETAINED : MessageType.LIVE,
                        (fields[1] & 0x7fL) << 7,
                        9,
                        TOPIC,
                        binding,
                        PAYLOAD);
    }

    private static String step(int kind) {
        return step(kind, new byte[0]);
    }

    private static String step(int kind, byte[] bytes) {
        return (char) kind + new String(bytes, ISO_8859_1);
    }

    private static byte[] steps(String... steps) {
        return String.join(BETWEEN_STEPS, steps).getBytes(ISO_8859_1);
    }

    private static List<byte[]> stepsOf(byte[] input) {
        return Stream.of(new String(input, ISO_8859_1).split(BETWEEN_STEPS, -1))
                .filter(step -> !step.isEmpty())
                .map(step -> step.getBytes(ISO_8859_1))
                .toList();
    }
}
