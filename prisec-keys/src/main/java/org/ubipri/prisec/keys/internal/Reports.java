package org.ubipri.prisec.keys.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.envelope.internal.BadFrameException;
import org.ubipri.prisec.envelope.internal.Envelope;
import org.ubipri.prisec.envelope.internal.Hint;
import org.ubipri.prisec.envelope.internal.LinkCipher;
import org.ubipri.prisec.envelope.internal.MessageCipher;
import org.ubipri.prisec.envelope.internal.Reply;
import org.ubipri.prisec.envelope.internal.RequestHeader;
import org.ubipri.prisec.internal.RecentMap;

/**
 * Takes the reports of devices that cannot receive, and seals them for publishing. A report is stored with its envelope
 * before it is published. If that fails or the process dies, the same frame gives the same envelope again, which a
 * reader that did get it knows for a duplicate. Thread-safe.
 */
public final class Reports {
    static final String NO_TOPIC = "the device has no reportTopic; give it one";

    private static final int REPORT = 5;
    private static final int UNPUBLISHED_PER_LINK = 64;
    private static final int LINKS_REMEMBERED = Math.min(HeapPlan.OF_THIS_PROCESS.rows(), 100_000);
    private static final byte[] RIGHTS_CHANGED = new Hint(List.of()).encode();

    /** A frame, and whether it came on the link among other requests, which are not to be touched here. */
    public record Arrival(byte[] frame, boolean onLink) {}

    public record Publication(RequestHeader report, String device, String topic, byte[] envelope) {}

    /** What became of a frame, and the way to tell its device. */
    public static final class Taken {
        private final Outcome<Publication> outcome;
        private final KeyService.@Nullable Authentic sender;

        private Taken(Outcome<Publication> outcome, KeyService.@Nullable Authentic sender) {
            this.outcome = outcome;
            this.sender = sender;
        }

        /** Throws {@link PrisecException} if the frame was refused. */
        public Publication publication() {
            return outcome.get();
        }

        /** Empty for a replay, and for what is no authentic report. Without a refusal, it says OK. */
        public Optional<LinkService.Answer> reply(@Nullable Reason refusal) {
            if (sender == null || (refusal != null && !Reply.Refused.ON_THE_WIRE.contains(refusal))) {
                return Optional.empty();
            }
            byte[] status = refusal == null ? new byte[1] : new Reply.Refused(refusal).encode();
            // The turn is over, so this takes a cipher of its own.
            LinkCipher cipher = new LinkCipher(
                    sender.link().suite(),
                    sender.secrets().upKey(),
                    sender.secrets().downKey());
            return Optional.of(
                    new LinkService.Answer(sender.link().device(), cipher.sealReply(sender.header(), status)));
        }
    }

    private final KeyService service;
    private final Map<Long, Boolean> linksWithoutTopic = Collections.synchronizedMap(new RecentMap<>(LINKS_REMEMBERED));

    public Reports(KeyService service) {
        this.service = service;
        service.watch(new LinkService.Watcher() {
            @Override
            public void happened(Event event) {
                if (event.code().equals("DEVICE_SAVED")) {
                    linksWithoutTopic.clear();
                }
            }

            @Override
            public void hintedElsewhere(String device, byte[] frame) {
                if (Arrays.equals(frame, RIGHTS_CHANGED)) {
                    linksWithoutTopic.clear();
                }
            }

            @Override
            public void missedNews() {
                linksWithoutTopic.clear();
            }
        });
    }

    static boolean isReport(byte[] body) {
        return body.length > 0 && body[0] == REPORT;
    }

    /** False for most frames of devices that have no reportTopic. It never waits for the store. */
    public boolean mayBeReport(byte[] frame) {
        try {
            return frame.length <= RequestHeader.MAX_FRAME_BYTES
                    && linksWithoutTopic.get(RequestHeader.parse(frame).deviceNumber()) == null;
        } catch (BadFrameException e) {
            return false;
        }
    }

    /** In one transaction, and in this order. No frame may be larger than {@link RequestHeader#MAX_FRAME_BYTES}. */
    public List<Taken> take(List<Arrival> arrivals) {
        try {
            return service.inTurn(turn -> {
                List<Taken> taken = new ArrayList<>();
                arrivals.forEach(arrival -> taken.add(take(turn, arrival)));
                return taken;
            });
        } catch (RuntimeException e) {
            // They may have been learnt from changes that were undone.
            linksWithoutTopic.clear();
            throw e;
        }
    }

    /** From now on these, and the reports before them, are replays. */
    public void published(List<RequestHeader> reports) {
        service.inTurn(turn -> {
            reports.forEach(turn.records().reports()::published);
            return true;
        });
    }

    private Taken take(Turn turn, Arrival arrival) {
        byte[] frame = arrival.frame();
        RequestHeader header;
        try {
            header = RequestHeader.parse(frame);
        } catch (BadFrameException e) {
            return noReport(e.reason(), "it does not start with B2 and a whole header");
        }
        if (arrival.onLink() && hasNoTopic(turn, header.deviceNumber())) {
            linksWithoutTopic.put(header.deviceNumber(), true);
            return noReport(Reason.NO_CHANNEL, NO_TOPIC);
        }
        KeyService.Authentic sender = service.authenticate(turn, header, frame).orElse(null);
        if (sender == null) {
            return noReport(Reason.BAD_TAG, "it was altered, or its credentials are not current");
        }
        if (!isReport(sender.body())) {
            return noReport(Reason.MALFORMED, "it is another request, which belongs on the link");
        }
        String device = sender.link().device();
        Acting acting = Acting.as(device, turn.by("device " + device));
        return new Taken(Outcome.of(() -> accept(acting, sender)), sender);
    }

    private Publication accept(Acting acting, KeyService.Authentic sender) {
        RequestHeader report = sender.header();
        ReportRecords records = acting.turn().records().reports();
        byte[] earlier = records.unpublished(report).orElse(null);
        if (earlier == null) {
            records.newest(report.deviceNumber()).ifPresent(newest -> requireRise(acting, newest, report));
        }
        String topic = acting.device().device().reportTopic();
        if (topic == null) {
            throw acting.refuse(Reason.NO_CHANNEL, null, null, "REPORT", NO_TOPIC);
        }
        Sealing sealing = service.sealing(acting, "REPORT");
        sealing.requireStrongEnough(sender.link().suite(), topic);
        if (earlier != null) {
            requireReadable(acting, earlier, topic);
            return new Publication(report, acting.device().id(), topic, earlier);
        }
        byte[] payload = Arrays.copyOfRange(sender.body(), 1, sender.body().length);
        byte[] envelope =
                sealing.prepare(new Behalf.Clear(topic, payload, false)).get().envelope();
        records.add(report, envelope, UNPUBLISHED_PER_LINK);
        return new Publication(report, acting.device().id(), topic, envelope);
    }

    private static void requireRise(Acting acting, RequestHeader newest, RequestHeader report) {
        if (report.equals(newest)) {
            // Not in the trail: two receivers often hear one frame.
            throw new PrisecException(Reason.DUPLICATE, "the report has been published before");
        }
        if (ReportRecords.ORDER.compare(report, newest) < 0) {
            throw acting.refuse(
                    Reason.TOO_OLD,
                    null,
                    null,
                    "REPORT",
                    describe(report) + " is behind " + describe(newest)
                            + "; it is a replay, or the device has lost its boot counter and needs new credentials");
        }
    }

    /** Sealing it anew could deliver it twice, since the first attempt may have arrived. */
    private static void requireReadable(Acting acting, byte[] frame, String topic) {
        Turn turn = acting.turn();
        try {
            Envelope envelope = Envelope.parse(frame);
            Key key = turn.key(envelope.keyId())
                    .filter(known -> known.state() != Key.State.REVOKED)
                    .orElseThrow(() -> new BadFrameException(Reason.REVOKED));
            turn.newCipher(key).open(envelope, topic, MessageCipher.NO_BINDING);
        } catch (BadFrameException e) {
            throw acting.refuse(
                    Reason.REVOKED, null, null, "REPORT", "its key or its topic has gone since the first attempt");
        }
    }

    private static boolean hasNoTopic(Turn turn, long deviceNumber) {
        return turn.records()
                .linkNumbered(deviceNumber)
                .flatMap(link -> turn.records().device(link.device()))
                .filter(device -> device.reportTopic() == null)
                .isPresent();
    }

    private static String describe(RequestHeader report) {
        return "run " + Long.toUnsignedString(report.run()) + ", sequence " + report.sequence();
    }

    private static Taken noReport(Reason reason, String why) {
        return new Taken(
                Outcome.of(() -> {
                    throw new PrisecException(reason, "the frame is no report: " + why);
                }),
                null);
    }
}
