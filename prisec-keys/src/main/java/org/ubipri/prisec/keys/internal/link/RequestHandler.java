package org.ubipri.prisec.keys.internal.link;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.keys.internal.access.ObstacleMessages;
import org.ubipri.prisec.keys.internal.lifecycle.KeyIssuer;
import org.ubipri.prisec.keys.internal.lifecycle.KeyRules;
import org.ubipri.prisec.keys.internal.lifecycle.KeyTransaction;
import org.ubipri.prisec.keys.spi.access.Rights;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.site.LinkState;
import org.ubipri.prisec.keys.spi.site.Role;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.Readership;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spi.topics.LinkTopics;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** Answers one authentic request. */
final class RequestHandler {
    private final KeyTransaction tx;
    private final Store.Transaction records;
    private final KeyIssuer issuer;
    private final RequestHeader header;
    private final boolean overMqtt;
    private LinkState link;

    RequestHandler(KeyTransaction tx, KeyIssuer issuer, LinkState link, RequestHeader header, boolean overMqtt) {
        this.tx = tx.by("device " + link.device());
        this.records = tx.records();
        this.issuer = issuer;
        this.link = link;
        this.header = header;
        this.overMqtt = overMqtt;
    }

    /** Empty for a replay, which must change nothing. */
    Optional<LinkReply> answer(AuthenticRequest authentic, RequestHistory history) {
        if (authentic.isReport()) {
            // Reports are taken in their order of arrival, and so apart from other requests.
            return sender().device().reportTopic() == null
                    ? Optional.of(refuse(Reason.NO_CHANNEL, null, null, "REPORT: " + ObstacleMessages.NO_REPORT_TOPIC))
                    : Optional.empty();
        }
        try {
            LinkRequest request = LinkRequest.parse(authentic.body());
            RequestHistory.Verdict verdict = history.admit(tx, link, header, request);
            if (verdict == RequestHistory.Verdict.IGNORE) {
                return Optional.empty();
            }
            if (verdict == RequestHistory.Verdict.NEWEST) {
                noteBattery(RequestHistory.batteryOf(request));
            }
            if (request instanceof LinkRequest.Write write) {
                return Optional.of(write(write));
            } else if (request instanceof LinkRequest.Read read) {
                return Optional.of(read(read.keyId()));
            } else if (request instanceof LinkRequest.Renew renew) {
                return Optional.of(renew(renew));
            }
            return Optional.of(listen(TopicFilter.parse(((LinkRequest.Listen) request).filter())));
        } catch (BadFrameException | InvalidInputException e) {
            return Optional.of(refuse(Reason.MALFORMED, null, null, "a request that could not be read"));
        }
    }

    private LinkReply write(LinkRequest.Write request) {
        TopicFilter topic = TopicFilter.parse(TopicFilter.checkTopic(request.topic()));
        String what = "WRITE " + Text.quote(request.topic());
        Channel channel = tx.site().channelOf(request.topic()).orElse(null);
        if (channel == null) {
            return refuse(Reason.NO_CHANNEL, null, null, what);
        }
        DeviceAccess writer = sender();
        if (new Rights(tx.site())
                .obstacleTo(Role.WRITER, channel, writer, topic)
                .isPresent()) {
            return refuse(Reason.DENIED, channel.id(), null, what);
        }
        TopicFilter scope = channel.topic().scope(writer.id(), topic);
        try {
            KeyIssuer.Issued issued = issuer.issue(tx, channel, writer, scope, request.usualBytes(), header);
            if (overMqtt && channel.kind().isRetainable()) {
                records.replays().noteAskedOverMqtt(issued.key().id());
            }
            return grant(issued.key(), issued.material());
        } catch (PrisecException refusal) {
            return refuse(refusal.reason(), channel.id(), null, what + ": " + refusal.getMessage());
        }
    }

    private LinkReply read(long keyId) {
        Key key = tx.key(keyId).orElse(null);
        if (key == null) {
            tx.recordRefusal(Reason.UNKNOWN_KEY, link.device(), null, keyId, "READ");
            return new LinkReply.Refused(
                    Reason.UNKNOWN_KEY, records.unusedIdsAround(LinkReply.UnusedIds.placeOf(keyId)));
        }
        DeviceAccess reader = sender();
        Optional<Long> heldInRun = records.holdingRun(keyId, reader.id());
        Optional<Reason> refusal = tx.refusalToRead(key, reader, isAnotherRun(heldInRun));
        if (refusal.isPresent()) {
            return refuse(refusal.get(), key.channel().id(), keyId, "READ " + key.scope());
        }
        if (!reader.suites().contains(key.suite())) {
            startListening(key.channel().id());
            return refuse(Reason.NO_SUITE, key.channel().id(), keyId, "READ " + key.scope() + " in " + key.suite());
        }
        Event granted = Event.about(key, Event.Type.GRANT, "READ", tx.actor(), reader.id());
        if (heldInRun.isEmpty()) {
            records.addHolder(keyId, reader.id(), header.run());
            tx.record(granted);
        } else {
            tx.recordRepeatable(granted);
        }
        return grant(key, records.materialOf(key));
    }

    private LinkReply renew(LinkRequest.Renew request) {
        Key key = tx.key(request.keyId()).orElse(null);
        if (key == null) {
            return refuse(Reason.UNKNOWN_KEY, null, request.keyId(), "RENEW");
        }
        Optional<Reason> refusal = refusalToRenew(key);
        return refusal.isPresent()
                ? refuse(refusal.get(), key.channel().id(), key.id(), "RENEW " + key.scope())
                : KeyRules.lease(key, link.device(), tx.now())
                        .with(LinkReply.Terms.of(
                                records.materialOf(key), key.channel().leaseSeconds()));
    }

    private LinkReply listen(TopicFilter filter) {
        if (filter.toString().equals(LinkTopics.UNUSED)) {
            // A relay tests its link with this, so the audit trail must not show it as a refusal.
            return new LinkReply.Refused(Reason.NO_CHANNEL);
        }
        DeviceAccess reader = sender();
        Channel refused = null;
        Reason reason = Reason.NO_CHANNEL;
        boolean allowed = false;
        for (Channel channel : records.channels()) {
            if (!channel.topic().filter().overlaps(filter)) {
                continue;
            }
            boolean mine = reader.is(Role.READER, channel)
                    && channel.topic().topicsOf(Role.READER, reader.id()).overlaps(filter);
            if (mine && new Rights(tx.site()).mayListen(channel, reader, filter)) {
                listenOn(channel, filter, reader);
                allowed = true;
            } else if (mine || refused == null) {
                if (mine) {
                    // It takes its place among the listeners now, so that previews know of it.
                    startListening(channel.id());
                }
                refused = channel;
                reason = mine ? Reason.NO_SUITE : Reason.DENIED;
            }
        }
        return allowed
                ? new LinkReply.Listening()
                : refuse(
                        reason, refused == null ? null : refused.id(), null, "LISTEN " + Text.quote(filter.toString()));
    }

    private void listenOn(Channel channel, TopicFilter filter, DeviceAccess reader) {
        Readership readership = readership(channel.id());
        for (Key key : tx.keysToCheckOnListening(reader, channel, filter)) {
            KeyRules.causeToRekeyFor(key, channel, readership, isAnotherRun(records.holdingRun(key.id(), reader.id())))
                    .ifPresent(cause -> tx.apply(cause, key));
        }
        startListening(channel.id());
    }

    private void startListening(String channel) {
        records.readership(channel, link.device())
                .filter(known -> !known.isListening())
                .ifPresent(readership -> {
                    // Writers already allow for a listener that has the suites of an earlier one.
                    boolean narrows = sender().lacksSomeSuite()
                            && !records.listenerSuites(channel).contains(readership.suites());
                    records.putReadership(readership.listeningFrom(tx.now()));
                    if (narrows) {
                        tx.reviewSuites(records.activeKeysOn(channel));
                    }
                });
    }

    /** A writer that has lost its right finds its keys revoked, so the key's state is all that it must pass. */
    private Optional<Reason> refusalToRenew(Key key) {
        if (key.state() == Key.State.REVOKED) {
            return Optional.of(Reason.REVOKED);
        }
        if (key.writer().equals(link.device())) {
            return Optional.empty();
        }
        boolean holds = records.holdingRun(key.id(), link.device()).isPresent();
        return holds ? tx.refusalToRead(key, sender(), false) : Optional.of(Reason.DENIED);
    }

    private void noteBattery(int percent) {
        LinkState reported = link.afterReporting(percent);
        if (!reported.equals(link)) {
            link = reported;
            records.updateLink(link);
            tx.reviewSuites(records.activeKeysOf(link.device()));
        }
    }

    private boolean isAnotherRun(Optional<Long> heldInRun) {
        return heldInRun.isPresent() && heldInRun.get() != header.run();
    }

    private DeviceAccess sender() {
        return tx.site().accessOf(link.device()).orElseThrow();
    }

    private Readership readership(String channel) {
        return records.readership(channel, link.device()).orElseThrow();
    }

    private LinkReply grant(Key key, KeyMaterial material) {
        return new LinkReply.Grant(
                KeyRules.lease(key, link.device(), tx.now()),
                key.id(),
                key.suite(),
                key.channel().kind(),
                material,
                key.scope().toString(),
                key.writer());
    }

    private LinkReply refuse(Reason reason, @Nullable String channel, @Nullable Long keyId, String what) {
        tx.recordRefusal(reason, link.device(), channel, keyId, what);
        return new LinkReply.Refused(reason);
    }
}
