package org.ubipri.prisec.keys.spi.custody;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.keys.internal.custody.DelegatedTransaction;
import org.ubipri.prisec.keys.internal.custody.SealingKeys;
import org.ubipri.prisec.keys.internal.lifecycle.KeyTransaction;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.keys.spi.link.HeapPlan;
import org.ubipri.prisec.keys.spi.link.LinkService;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.keys.spi.store.Outcome;
import org.ubipri.prisec.keys.spi.store.ReportRecords;
import org.ubipri.prisec.keys.spi.store.ReportRecords.Stored;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.Hint;
import org.ubipri.prisec.spi.protocol.LinkCipher;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.util.LruMap;

/**
 * Takes the reports of devices that cannot receive, and stores them for {@link ReportQueue}. A report is sealed as it is
 * stored, so that those who may read at that moment are its readers. Thread-safe.
 */
public final class ReportIntake {
    public static final String NO_TOPIC = "the device has no reportTopic; give it one";

    /** So that one node cannot fill the database while the broker is away. */
    static final int MOST_WAITING = 10_000;

    private static final int REPORT = 5;
    private static final int LINKS_REMEMBERED = Math.min(HeapPlan.OF_THIS_PROCESS.rows(), 100_000);
    private static final byte[] RIGHTS_CHANGED = new Hint(List.of()).encode();

    /** A frame, and whether it came on the link among other requests, which are not to be touched here. */
    public record Arrival(byte[] frame, boolean onLink) {}

    /** What became of a frame, and the way to tell its device. */
    public static final class Taken {
        private final Outcome<Stored> outcome;
        private final KeyService.@Nullable Authentic sender;

        private Taken(Outcome<Stored> outcome, KeyService.@Nullable Authentic sender) {
            this.outcome = outcome;
            this.sender = sender;
        }

        /** What is to be published. Throws {@link PrisecException} if the frame was refused. */
        public Stored publication() {
            return outcome.get();
        }

        /** Empty for a replay, and for what is no authentic report. It says OK for one that is stored. */
        public Optional<LinkService.Answer> reply() {
            Reason refusal = outcome.refusal();
            if (sender == null || (refusal != null && !LinkReply.Refused.ON_THE_WIRE.contains(refusal))) {
                return Optional.empty();
            }
            byte[] status = refusal == null ? new byte[1] : new LinkReply.Refused(refusal).encode();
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
    private final Map<Long, Boolean> linksWithoutTopic = Collections.synchronizedMap(new LruMap<>(LINKS_REMEMBERED));

    public ReportIntake(KeyService service) {
        this.service = service;
        service.watch(new LinkService.Watcher() {
            @Override
            public void happened(Event event) {
                if (event.code().equals("DEVICE_SAVED")) {
                    linksWithoutTopic.clear();
                }
            }

            @Override
            public void hintFromReplica(String device, byte[] frame) {
                if (Arrays.equals(frame, RIGHTS_CHANGED)) {
                    linksWithoutTopic.clear();
                }
            }

            @Override
            public void missedReplicaNotices() {
                linksWithoutTopic.clear();
            }
        });
    }

    public static boolean isReport(byte[] body) {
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

    private Taken take(KeyTransaction turn, Arrival arrival) {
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
        DelegatedTransaction acting = DelegatedTransaction.as(device, turn.by("device " + device));
        return new Taken(Outcome.of(() -> accept(acting, sender, frame)), sender);
    }

    private Stored accept(DelegatedTransaction acting, KeyService.Authentic sender, byte[] frame) {
        RequestHeader report = sender.header();
        ReportRecords records = acting.turn().records().reports();
        if (records.unpublished(report).isPresent()) {
            throw new PrisecException(Reason.DUPLICATE, "the report is stored already, and waits for the broker");
        }
        Optional<RequestHeader> newest = records.newest(report.deviceNumber());
        newest.ifPresent(last -> requireRise(acting, last, report));
        String topic = acting.device().device().reportTopic();
        if (topic == null) {
            throw acting.refuse(Reason.NO_CHANNEL, null, null, "REPORT", NO_TOPIC);
        }
        SealingKeys sealing = service.sealing(acting, "REPORT");
        sealing.requireStrongEnough(sender.link().suite(), topic);
        if (records.unpublishedCount(report.deviceNumber()) >= MOST_WAITING) {
            throw acting.refuse(
                    Reason.BUSY, null, null, "REPORT", MOST_WAITING + " of its reports wait for the broker already");
        }
        // Counters must rise in the order of publishing, so none is sealed ahead of an earlier one.
        boolean followsUnsealed = newest.flatMap(records::unpublished)
                .filter(last -> last.envelope() == null)
                .isPresent();
        byte[] envelope = followsUnsealed ? null : sealUnlessBusy(sealing, topic, sender.body());
        Stored stored =
                new Stored(report, acting.device().id(), topic, acting.turn().now(), frame, envelope);
        records.add(stored);
        return stored;
    }

    /** Null while the device may have no new key. A network server would not send the report again. */
    private static byte @Nullable [] sealUnlessBusy(SealingKeys sealing, String topic, byte[] body) {
        try {
            return seal(sealing, topic, body);
        } catch (PrisecException refusal) {
            if (refusal.reason() != Reason.BUSY) {
                throw refusal;
            }
            return null;
        }
    }

    /** Seals the reading in the body of a REPORT. */
    static byte[] seal(SealingKeys sealing, String topic, byte[] body) {
        byte[] reading = Arrays.copyOfRange(body, 1, body.length);
        return sealing.prepare(new DelegatedSealing.Clear(topic, reading, false))
                .get()
                .envelope();
    }

    private static void requireRise(DelegatedTransaction acting, RequestHeader newest, RequestHeader report) {
        if (report.equals(newest)) {
            // Not in the trail: two receivers often hear one frame.
            throw new PrisecException(Reason.DUPLICATE, "the report has been taken before");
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

    private static boolean hasNoTopic(KeyTransaction turn, long deviceNumber) {
        return turn.records()
                .linkNumbered(deviceNumber)
                .flatMap(link -> turn.records().device(link.device()))
                .filter(device -> device.reportTopic() == null)
                .isPresent();
    }

    static String describe(RequestHeader report) {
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
