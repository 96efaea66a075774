package org.ubipri.prisec.keys.internal.link;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.keys.internal.access.ObstacleMessages;
import org.ubipri.prisec.keys.internal.access.SuiteChoice;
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
import org.ubipri.prisec.keys.spi.store.SealedBy;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.Declaration;
import org.ubipri.prisec.spi.protocol.FreshKey;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spi.topics.LinkTopics;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.suite.Suite;

/** Answers one authentic request. */
final class RequestHandler {
    private final KeyTransaction tx;
    private final Store.Transaction records;
    private final KeyIssuer issuer;
    private final ProofChecks checks;
    private final Declarations declarations;
    private final RequestHeader header;
    private final boolean overMqtt;
    private LinkState link;
    private boolean isNewRun;
    private boolean recordsRefusals = true;

    RequestHandler(
            KeyTransaction tx,
            KeyIssuer issuer,
            ProofChecks checks,
            Declarations declarations,
            LinkState link,
            RequestHeader header,
            boolean overMqtt) {
        this.tx = tx.by("device " + link.device());
        this.records = tx.records();
        this.issuer = issuer;
        this.checks = checks;
        this.declarations = declarations;
        this.link = link;
        this.header = header;
        this.overMqtt = overMqtt;
    }

    /** Empty for a replay, which must change nothing. The result is best asked for after the transaction. */
    Optional<Supplier<LinkReply>> answer(AuthenticRequest authentic, RequestHistory history) {
        if (authentic.isReport()) {
            // Reports are taken in their order of arrival, and so apart from other requests.
            return sender().device().reportTopic() == null
                    ? ready(refuse(Reason.NO_CHANNEL, null, null, "REPORT: " + ObstacleMessages.NO_REPORT_TOPIC))
                    : Optional.empty();
        }
        LinkRequest request;
        try {
            request = LinkRequest.parse(authentic.body());
        } catch (BadFrameException e) {
            return ready(unreadable());
        }
        RequestHistory.Verdict verdict = history.admit(tx, link, header, request);
        if (verdict == RequestHistory.Verdict.IGNORE) {
            return Optional.empty();
        }
        isNewRun = verdict == RequestHistory.Verdict.FIRST;
        if (isNewRun || verdict == RequestHistory.Verdict.NEWEST) {
            tx.notices().seen(link.device(), RequestHistory.batteryOf(request));
            noteBattery(RequestHistory.batteryOf(request));
        }
        if (request instanceof LinkRequest.Fresh fresh) {
            LinkReply reply = answer(fresh.request());
            return Optional.of(() -> FreshKey.seal(fresh, header, reply.encode()));
        }
        return ready(answer(request));
    }

    /** For a request that only asks, while its own transaction, which will record it, is held up. Empty for a replay. */
    Optional<Supplier<LinkReply>> answerUnrecorded(LinkRequest request) {
        recordsRefusals = false;
        return RequestHistory.isReplay(tx, link, header, request) ? Optional.empty() : ready(answer(request));
    }

    private LinkReply answer(LinkRequest request) {
        try {
            if (request instanceof LinkRequest.Write write) {
                return write(write);
            } else if (request instanceof LinkRequest.Read read) {
                return read(read.keyId(), read.abilities(), read.declaration());
            } else if (request instanceof LinkRequest.Renew renew) {
                return renew(renew);
            } else if (request instanceof LinkRequest.Check check) {
                return check(check);
            } else if (request instanceof LinkRequest.Listen listen) {
                return listen(TopicFilter.parse(listen.filter()), listen.abilities(), listen.declaration());
            }
            return batch(request.parts());
        } catch (InvalidInputException e) {
            return unreadable();
        }
    }

    /** The first answer is always given, as it would be alone, so that asking again makes progress. */
    private LinkReply batch(List<LinkRequest> parts) {
        LinkReply busy = new LinkReply.Refused(Reason.BUSY);
        int frameBytes = overMqtt ? RequestHeader.MAX_FRAME_BYTES : RequestHeader.DATAGRAM_FRAME_BYTES;
        // Each part needs two bytes even to be refused.
        int room = frameBytes - RequestHeader.MAX_OVERHEAD_BYTES - FreshKey.OVERHEAD_BYTES - 2 * parts.size();
        List<LinkReply> answers = new ArrayList<>();
        for (LinkRequest part : parts) {
            LinkReply answer = room < 0 ? busy : answer(part);
            room -= answer.encode().length;
            answers.add(room < 0 && !answers.isEmpty() ? busy : answer);
        }
        return new LinkReply.Answers(answers);
    }

    private LinkReply write(LinkRequest.Write request) {
        Abilities abilities = request.abilities();
        Set<Suite> suites = noteClient(abilities, request.declaration());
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
        if (channel.proveWriter() && !abilities.hasProofs()) {
            return refuse(Reason.NEEDS_PROOF, channel.id(), null, what);
        }
        TopicFilter scope = channel.topic().scope(writer.id(), topic);
        DeviceAccess program = new SuiteChoice(tx.site()).asking(channel, writer, suites, scope, request.usualBytes());
        try {
            KeyIssuer.Issued issued =
                    issuer.issue(tx, channel, program, scope, request.usualBytes(), SealedBy.of(abilities), header);
            if (overMqtt && channel.kind().isRetainable()) {
                records.replays().noteAskedOverMqtt(issued.key().id());
            }
            return Grants.toWriter(tx, issued, abilities);
        } catch (PrisecException refusal) {
            return refuse(refusal.reason(), channel.id(), null, what + ": " + refusal.getMessage());
        }
    }

    private LinkReply read(long keyId, Abilities abilities, Declaration declaration) {
        Set<Suite> suites = noteClient(abilities, declaration);
        Key key = tx.key(keyId).orElse(null);
        if (key == null) {
            tx.recordRefusal(Reason.UNKNOWN_KEY, link.device(), null, keyId, "READ");
            return new LinkReply.Refused(
                    Reason.UNKNOWN_KEY, records.unusedIdsAround(LinkReply.UnusedIds.placeOf(keyId)));
        }
        DeviceAccess reader = sender();
        Optional<Channel> channel = records.channel(key.channel().id()).filter(now -> reader.is(Role.READER, now));
        if (!abilities.hasProofs()
                && channel.filter(now -> now.proveWriter() || key.proof().isProven())
                        .isPresent()) {
            return refuse(Reason.NEEDS_PROOF, key.channel().id(), keyId, "READ " + key.scope());
        }
        Optional<Long> heldInRun = records.holdingRun(keyId, reader.id());
        boolean heldInAnotherRun = heldInRun.isPresent() && heldInRun.get() != header.run();
        Optional<Reason> refusal = tx.refusalToRead(key, reader, heldInAnotherRun);
        if (refusal.isPresent()) {
            return refuse(refusal.get(), key.channel().id(), keyId, "READ " + key.scope());
        }
        if (!reader.declaring(suites).suites().contains(key.suite())) {
            Listeners.countForSuites(tx, key.channel().id(), reader);
            String what = "READ " + key.scope() + " in " + key.suite();
            return refuse(Reason.NO_SUITE, key.channel().id(), keyId, what + declaredInWords(suites));
        }
        Event granted = Event.about(key, Event.Type.GRANT, "READ", tx.actor(), reader.id());
        if (heldInRun.isEmpty()) {
            records.addHolder(keyId, reader.id(), header.run());
            tx.record(granted);
        } else {
            tx.recordRepeatable(granted);
        }
        LinkReply grant = Grants.toReader(tx, key, link, abilities);
        Listeners.countForProofs(tx, channel.orElseThrow(), reader, abilities);
        return grant;
    }

    private LinkReply renew(LinkRequest.Renew request) {
        Key key = tx.key(request.keyId()).orElse(null);
        if (key == null) {
            return refuse(Reason.UNKNOWN_KEY, null, request.keyId(), "RENEW");
        }
        if (key.isActive()) {
            // A replay cannot be told from it, so it counts only for as long as the key lasts.
            tx.notices().seen(link.device());
        }
        Optional<Reason> refusal = refusalToRenew(key);
        return refusal.isPresent()
                ? refuse(refusal.get(), key.channel().id(), key.id(), "RENEW " + key.scope())
                : new LinkReply.Renewal(
                        KeyRules.lease(key, link.device(), tx.now()),
                        tx.ageOf(key),
                        LinkReply.Terms.of(
                                records.secretsOf(key).key(), key.channel().leaseSeconds()));
    }

    private LinkReply check(LinkRequest.Check request) {
        Key key = tx.key(request.keyId()).orElse(null);
        if (key == null) {
            return refuse(Reason.UNKNOWN_KEY, null, request.keyId(), "CHECK");
        }
        return refusalToRenew(key)
                .or(() -> checks.refusal(tx, link.device(), key, request))
                .map(reason -> refuse(reason, key.channel().id(), key.id(), "CHECK " + key.scope()))
                .orElseGet(LinkReply.Ok::new);
    }

    private LinkReply listen(TopicFilter filter, Abilities abilities, Declaration declaration) {
        Set<Suite> suites = noteClient(abilities, declaration);
        if (filter.toString().equals(LinkTopics.UNUSED)) {
            // A relay tests its link with this, so the audit trail must not show it as a refusal.
            return new LinkReply.Refused(Reason.NO_CHANNEL);
        }
        DeviceAccess reader = sender();
        String what = "LISTEN " + Text.quote(filter.toString());
        Map<Reason, String> refusingChannels = new EnumMap<>(Reason.class);
        boolean allowed = false;
        for (Channel channel : records.channelIndex().overlapping(filter)) {
            Optional<Reason> refusal = Listeners.admit(tx, channel, filter, reader, abilities, suites, header.run());
            refusal.ifPresent(reason -> refusingChannels.putIfAbsent(reason, channel.id()));
            allowed |= refusal.isEmpty();
        }
        if (refusingChannels.containsKey(Reason.NEEDS_PROOF)) {
            // The trail tells of it even if a plain channel makes the answer OK.
            LinkReply refusal = refuse(Reason.NEEDS_PROOF, refusingChannels.get(Reason.NEEDS_PROOF), null, what);
            return allowed ? new LinkReply.Ok() : refusal;
        }
        Reason nearest = Stream.of(Reason.NO_SUITE, Reason.DENIED)
                .filter(refusingChannels::containsKey)
                .findFirst()
                .orElse(Reason.NO_CHANNEL);
        String detail = nearest == Reason.NO_SUITE
                ? what + ": the channel's writers can be given none of its suites" + declaredInWords(suites)
                : what;
        return allowed ? new LinkReply.Ok() : refuse(nearest, refusingChannels.get(nearest), null, detail);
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
            Declarations.save(tx, link);
        }
    }

    /** Returns the suites of the program that asks, or null if it declares none. */
    private @Nullable Set<Suite> noteClient(Abilities abilities, Declaration declaration) {
        if (abilities != link.abilities()) {
            link = link.with(abilities);
            records.updateLink(link);
        }
        link = declarations.note(tx, link, declaration, header.run(), isNewRun);
        return Declarations.suitesIn(declaration);
    }

    private static String declaredInWords(@Nullable Set<Suite> suites) {
        return suites == null ? "" : "; its client has " + ObstacleMessages.inWords(suites);
    }

    private DeviceAccess sender() {
        return tx.site().accessOf(link.device()).orElseThrow();
    }

    private static Optional<Supplier<LinkReply>> ready(LinkReply reply) {
        return Optional.of(() -> reply);
    }

    private LinkReply unreadable() {
        return refuse(Reason.MALFORMED, null, null, "a request that could not be read");
    }

    private LinkReply refuse(Reason reason, @Nullable String channel, @Nullable Long keyId, String what) {
        if (recordsRefusals) {
            tx.recordRefusal(reason, link.device(), channel, keyId, what);
        }
        return new LinkReply.Refused(reason);
    }
}
