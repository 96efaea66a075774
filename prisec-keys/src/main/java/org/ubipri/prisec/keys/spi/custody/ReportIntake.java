package org.ubipri.prisec.keys.spi.custody;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.keys.internal.access.ObstacleMessages;
import org.ubipri.prisec.keys.internal.custody.DelegatedTransaction;
import org.ubipri.prisec.keys.internal.custody.GatewayWriteKeys;
import org.ubipri.prisec.keys.internal.custody.SealingKeys;
import org.ubipri.prisec.keys.internal.lifecycle.KeyTransaction;
import org.ubipri.prisec.keys.internal.lifecycle.TransactionRunner;
import org.ubipri.prisec.keys.internal.link.AuthenticRequest;
import org.ubipri.prisec.keys.internal.link.LinkAuthenticator;
import org.ubipri.prisec.keys.internal.link.LinkAuthenticator.Screened;
import org.ubipri.prisec.keys.spi.link.HeapPlan;
import org.ubipri.prisec.keys.spi.link.LinkService;
import org.ubipri.prisec.keys.spi.store.Callback;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.keys.spi.store.Outcome;
import org.ubipri.prisec.keys.spi.store.ReportRecords;
import org.ubipri.prisec.keys.spi.store.ReportRecords.Stored;
import org.ubipri.prisec.keys.spi.store.Store.LockPlan;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.Hint;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.util.LruMap;

/**
 * Takes the reports of devices that cannot receive, and stores them for {@link ReportQueue}. A report is sealed as it is
 * stored, so that those who may read at that moment are its readers. Thread-safe.
 */
public final class ReportIntake {
    /** So that one node cannot fill the database while the broker is away. */
    static final int MOST_WAITING = 10_000;

    private static final int LINKS_REMEMBERED = Math.min(HeapPlan.OF_THIS_PROCESS.rows(), 100_000);
    private static final byte[] RIGHTS_CHANGED = Hint.RIGHTS_CHANGED.encode();

    /** A frame, and whether it came on the link among other requests, which are not to be touched here. */
    public record Arrival(byte[] frame, boolean onLink) {}

    /** What became of a frame, and the way to tell its device. */
    public static final class Taken {
        private final Outcome<Stored> outcome;
        private final @Nullable AuthenticRequest sender;

        private Taken(Outcome<Stored> outcome, @Nullable AuthenticRequest sender) {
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
            return Optional.of(
                    sender.answer(() -> refusal == null ? new LinkReply.Ok() : new LinkReply.Refused(refusal)));
        }
    }

    private final TransactionRunner transactions;
    private final LinkAuthenticator authenticator;
    private final GatewayWriteKeys writeKeys;
    private final Map<Long, Boolean> linksWithoutTopic = Collections.synchronizedMap(new LruMap<>(LINKS_REMEMBERED));

    /** How often that has been emptied. */
    private final AtomicLong forgettings = new AtomicLong();

    public ReportIntake(TransactionRunner transactions, LinkAuthenticator authenticator, GatewayWriteKeys writeKeys) {
        this.transactions = transactions;
        this.authenticator = authenticator;
        this.writeKeys = writeKeys;
        transactions.watch(new LinkService.Watcher() {
            @Override
            public void happened(Event event) {
                if (event.code().equals("DEVICE_SAVED")) {
                    forgetLinks();
                }
            }

            @Override
            public void hintFromReplica(String device, byte[] frame) {
                if (Arrays.equals(frame, RIGHTS_CHANGED)) {
                    forgetLinks();
                }
            }

            @Override
            public void missedReplicaNotices() {
                forgetLinks();
            }
        });
    }

    /** False for most frames of devices that have no reportTopic. It never waits for the store. */
    public boolean mayBeReport(byte[] frame) {
        return LinkAuthenticator.headerOf(frame)
                .filter(header -> linksWithoutTopic.get(header.deviceNumber()) == null)
                .isPresent();
    }

    /** Whether it is an authentic report of a device with a reportTopic. It waits for no other transaction. */
    public void isReport(byte[] frame, Callback<Boolean> callback) {
        long forgettingsBefore = forgettings.get();
        authenticator.screen(
                frame,
                screened -> callback.failIfThrown(() -> screened.get()
                        .ifPresentOrElse(
                                request -> transactions.run(
                                        LockPlan.READ, tx -> isReport(tx, request, forgettingsBefore), callback),
                                () -> callback.ended(() -> false))));
    }

    private boolean isReport(KeyTransaction tx, Screened request, long forgettingsBefore) {
        long number = request.header().deviceNumber();
        if (hasNoTopic(tx, number)) {
            tx.notices().afterCommit(() -> rememberNoTopic(number, forgettingsBefore));
            return false;
        }
        return authenticator
                .peek(tx.records(), request)
                .filter(AuthenticRequest::isReport)
                .isPresent();
    }

    /** A device that was saved during the read may have a topic now, and no further notice would say so. */
    private synchronized void rememberNoTopic(long number, long forgettingsBefore) {
        if (forgettings.get() == forgettingsBefore) {
            linksWithoutTopic.put(number, true);
        }
    }

    private synchronized void forgetLinks() {
        forgettings.incrementAndGet();
        linksWithoutTopic.clear();
    }

    /**
     * In this order, and in one transaction, or in none if all are forged. No frame may be larger than
     * {@link RequestHeader#MAX_FRAME_BYTES}.
     */
    public List<Taken> take(List<Arrival> arrivals) {
        // All begin before any is waited for, so that those which need the store share one read.
        List<Supplier<Optional<Screened>>> screening = new ArrayList<>();
        arrivals.forEach(arrival -> screening.add(authenticator.screen(arrival.frame())));
        List<Optional<Screened>> screened =
                screening.stream().map(Supplier::get).collect(Collectors.toList());
        Taken[] taken = new Taken[arrivals.size()];
        for (int i = 0; i < taken.length; i++) {
            if (screened.get(i).isEmpty()) {
                taken[i] = notAuthentic(arrivals.get(i).frame());
            }
        }
        if (screened.stream().allMatch(Optional::isEmpty)) {
            return List.of(taken);
        }
        try {
            return transactions.run(tx -> {
                for (int i = 0; i < taken.length; i++) {
                    if (screened.get(i).isPresent()) {
                        taken[i] =
                                take(tx, screened.get(i).get(), arrivals.get(i).onLink());
                    }
                }
                return List.of(taken);
            });
        } catch (RuntimeException e) {
            // They may have been learnt from changes that were undone.
            forgetLinks();
            throw e;
        }
    }

    private Taken take(KeyTransaction tx, Screened request, boolean onLink) {
        long number = request.header().deviceNumber();
        if (onLink && hasNoTopic(tx, number)) {
            linksWithoutTopic.put(number, true);
            return noReport(Reason.NO_CHANNEL, ObstacleMessages.NO_REPORT_TOPIC);
        }
        byte[] frame = request.frame();
        AuthenticRequest sender = authenticator.confirm(tx, request).orElse(null);
        if (sender == null) {
            return notAuthentic(frame);
        }
        if (!sender.isReport()) {
            return noReport(Reason.MALFORMED, "it is another request, which belongs on the link");
        }
        String device = sender.link().device();
        DelegatedTransaction delegated = DelegatedTransaction.as(device, tx.by("device " + device));
        return new Taken(Outcome.of(() -> accept(delegated, sender, frame)), sender);
    }

    private Stored accept(DelegatedTransaction delegated, AuthenticRequest sender, byte[] frame) {
        RequestHeader report = sender.header();
        ReportRecords records = delegated.tx().records().reports();
        if (records.unpublished(report).isPresent()) {
            throw new PrisecException(Reason.DUPLICATE, "the report is stored already, and waits for the broker");
        }
        Optional<RequestHeader> newest = records.newest(report.deviceNumber());
        newest.ifPresent(last -> requireRise(delegated, last, report));
        delegated.tx().notices().seen(sender.link().device());
        String topic = delegated.device().device().reportTopic();
        if (topic == null) {
            throw delegated.refuse(Reason.NO_CHANNEL, null, null, "REPORT", ObstacleMessages.NO_REPORT_TOPIC);
        }
        SealingKeys sealing = new SealingKeys(delegated, writeKeys, "REPORT");
        sealing.requireStrongEnough(sender.link().suite(), topic);
        if (records.unpublishedCount(report.deviceNumber()) >= MOST_WAITING) {
            throw delegated.refuse(
                    Reason.BUSY, null, null, "REPORT", MOST_WAITING + " of its reports wait for the broker already");
        }
        // Counters must rise in the order of publishing, so none is sealed ahead of an earlier one.
        boolean followsUnsealed = newest.flatMap(records::unpublished)
                .filter(last -> last.envelope() == null)
                .isPresent();
        byte[] envelope = followsUnsealed ? null : sealUnlessBusy(sealing, topic, sender.reading());
        Stored stored = new Stored(
                report, delegated.device().id(), topic, delegated.tx().now(), frame, envelope);
        records.add(stored);
        return stored;
    }

    /** Null while the device may have no new key. A network server would not send the report again. */
    private static byte @Nullable [] sealUnlessBusy(SealingKeys sealing, String topic, byte[] reading) {
        try {
            return sealing.prepare(topic, reading, MessageType.LIVE).envelope().get();
        } catch (PrisecException refusal) {
            if (refusal.reason() != Reason.BUSY) {
                throw refusal;
            }
            return null;
        }
    }

    private static void requireRise(DelegatedTransaction delegated, RequestHeader newest, RequestHeader report) {
        if (report.equals(newest)) {
            // Not audited: two receivers often hear one frame.
            throw new PrisecException(Reason.DUPLICATE, "the report has been taken before");
        }
        if (ReportRecords.ORDER.compare(report, newest) < 0) {
            throw delegated.refuse(
                    Reason.TOO_OLD,
                    null,
                    null,
                    "REPORT",
                    describe(report) + " is behind " + describe(newest)
                            + "; it is a replay, or the device has lost its boot counter and needs new credentials");
        }
    }

    private static boolean hasNoTopic(KeyTransaction tx, long deviceNumber) {
        return tx.records()
                .linkNumbered(deviceNumber)
                .flatMap(link -> tx.records().device(link.device()))
                .filter(device -> device.reportTopic() == null)
                .isPresent();
    }

    static String describe(RequestHeader report) {
        return "run " + Long.toUnsignedString(report.run()) + ", sequence " + report.sequence();
    }

    private static Taken notAuthentic(byte[] frame) {
        try {
            RequestHeader.parse(frame);
            return noReport(Reason.BAD_TAG, "it was altered, or its credentials are not current");
        } catch (BadFrameException e) {
            return noReport(e.reason(), "it does not start with B2 and a whole header");
        }
    }

    private static Taken noReport(Reason reason, String why) {
        return new Taken(Outcome.refused(new PrisecException(reason, "the frame is no report: " + why)), null);
    }
}
