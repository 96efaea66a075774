package org.ubipri.prisec.client.internal.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.FreshKey;
import org.ubipri.prisec.spi.protocol.LinkCipher;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.protocol.WireReader;
import org.ubipri.prisec.spi.protocol.WireWriter;

/** The gateway of one case. It reads only FRESH and BATCH, and knows other requests by their first bytes. */
final class ScriptedGateway {
    private static final int BATCH = 7;
    private static final int FRESH = 8;
    private static final int PUBLIC_KEY_BYTES = 32;
    private static final int MOST_REQUESTS = 1000;

    private final LinkCipher cipher = CaseRun.SECRETS.linkCipher();
    private final Deque<Step> rules = new ArrayDeque<>();
    private final List<String> noted = new ArrayList<>();
    private final List<Reply> pending = new ArrayList<>();
    private final List<byte[]> sent = new ArrayList<>();
    private final Set<Long> runs = new HashSet<>();
    private RequestHeader next;
    private int requests;

    private record Answer(byte[] plaintext, long delay, String forge) {}

    private record Reply(byte[] frame, long dueAt) {}

    void add(Step rule) {
        rules.addFirst(rule);
    }

    void expectNewRun() {
        next = null;
    }

    void mark() {
        noted.clear();
    }

    long count(String prefix) {
        return noted.stream().filter(request -> request.startsWith(prefix)).count();
    }

    List<byte[]> sentReplies() {
        return sent;
    }

    List<byte[]> takeDueReplies(long now) {
        List<byte[]> due = pending.stream()
                .filter(reply -> reply.dueAt() <= now)
                .map(Reply::frame)
                .toList();
        pending.removeIf(reply -> reply.dueAt() <= now);
        sent.addAll(due);
        return due;
    }

    void onRequest(byte[] frame, long now) {
        assertThat(++requests).as("requests").isLessThanOrEqualTo(MOST_REQUESTS);
        try {
            RequestHeader header = RequestHeader.parse(frame);
            assertThat(header.equals(next) || runs.add(header.run()))
                    .as("%s has the next sequence or a new run", header)
                    .isTrue();
            next = new RequestHeader(CaseRun.SECRETS.number(), header.run(), header.sequence() + 1);
            answer(cipher.openRequest(header, frame), header, now)
                    .ifPresent(answer -> pending.add(new Reply(seal(answer, header), now + answer.delay())));
        } catch (BadFrameException e) {
            throw new AssertionError("a request is not authentic", e);
        }
    }

    private Optional<Answer> answer(byte[] request, RequestHeader header, long now) throws BadFrameException {
        String hex = HexFormat.of().formatHex(request);
        noted.add(hex);
        for (Step rule : rules) {
            if (hex.startsWith(rule.text("request"))) {
                return rule.has("reply") ? Optional.of(follow(rule, now)) : Optional.empty();
            }
        }
        return switch (request[0]) {
            case FRESH -> answerFresh(request, header, now);
            case BATCH -> answerBatch(request, header, now);
            default -> Optional.empty();
        };
    }

    private static Answer follow(Step rule, long now) {
        WireWriter plaintext = new WireWriter().bytes(rule.bytes("reply"));
        if (rule.has("born")) {
            plaintext.var(now - rule.number("born")).bytes(rule.bytes("rest"));
        }
        return new Answer(
                plaintext.toBytes(),
                rule.has("delay") ? rule.number("delay") : 0,
                rule.has("forge") ? rule.text("forge") : "");
    }

    private Optional<Answer> answerFresh(byte[] request, RequestHeader header, long now) throws BadFrameException {
        LinkRequest.Fresh fresh = (LinkRequest.Fresh) LinkRequest.parse(request);
        return answer(Arrays.copyOfRange(request, 1 + PUBLIC_KEY_BYTES, request.length), header, now)
                .map(inner -> new Answer(
                        FreshKey.seal(fresh, header, inner.plaintext()).encode(), inner.delay(), inner.forge()));
    }

    private Optional<Answer> answerBatch(byte[] request, RequestHeader header, long now) throws BadFrameException {
        WireReader in = new WireReader(request, 1);
        long count = in.var();
        List<Answer> parts = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            answer(in.bytes((int) in.var()), header, now).ifPresent(parts::add);
        }
        WireWriter plaintext = new WireWriter().u8(0);
        long delay = 0;
        String forge = "";
        for (Answer part : parts) {
            plaintext.var(part.plaintext().length).bytes(part.plaintext());
            delay = Math.max(delay, part.delay());
            forge = forge.isEmpty() ? part.forge() : forge;
        }
        return parts.size() < count ? Optional.empty() : Optional.of(new Answer(plaintext.toBytes(), delay, forge));
    }

    private byte[] seal(Answer answer, RequestHeader to) {
        long run = answer.forge().equals("run") ? to.run() ^ 1 : to.run();
        long sequence = answer.forge().equals("sequence") ? to.sequence() ^ 1 : to.sequence();
        byte[] frame = cipher.sealReply(new RequestHeader(to.deviceNumber(), run, sequence), answer.plaintext());
        switch (answer.forge()) {
            case "", "run" -> {}
            case "sequence" -> frame[1] ^= 1;
            case "tag" -> frame[frame.length - 1] ^= (byte) 0xFF;
            default -> throw new AssertionError("unknown forgery " + answer.forge());
        }
        return frame;
    }
}
