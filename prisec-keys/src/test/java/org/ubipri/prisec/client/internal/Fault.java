package org.ubipri.prisec.client.internal;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.internal.Sabotage.Exchange;
import org.ubipri.prisec.keys.internal.custody.OpeningKeys;
import org.ubipri.prisec.keys.internal.link.EnvelopeVerifier;
import org.ubipri.prisec.keys.internal.link.LinkResponder;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.store.ClockRecords;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.KeySecrets;
import org.ubipri.prisec.keys.spi.store.Readership;
import org.ubipri.prisec.keys.spi.store.ReplayRecords;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.Proof;

/** Each breaks one rule, by falsifying the one fact that it rests on, and names the check that must notice. */
enum Fault {
    A_LEAVING_READER_RETIRES_NOTHING("no former reader has the key", finding("activeKeysHeldBy", List.of())),
    A_BLOCKED_WRITER_KEEPS_ITS_KEYS("the writer has kept its right", finding("unrevokedKeysOf", List.of())),
    A_RESTART_GOES_UNNOTICED("a command is obeyed once", Fault::takeEveryRunForTheFirst),
    A_NEWCOMER_MAY_LOOK_BACK("since the key's creation", it -> it.falsify("readership", Fault::joinedAtTheStart)),
    A_STAY_NEVER_ENDS("the reader has the right", finding("presencesEndedBy", List.of())),
    A_NEW_LEVEL_KEEPS_THE_OLD_SUITE("the key suits the writer's level", finding("activeKeysOf", List.of())),
    A_REQUEST_IS_FORGOTTEN("a replayed request changes nothing", it -> it.falsify("replays", Fault::forgettingRuns)),
    A_TIMED_LEVEL_ENDS_THE_STANDING_ONE(
            "entitled readers get the message", it -> it.falsify("presencesEndedBy", Fault::withNothingBelow)),
    A_KEY_ID_IS_USED_TWICE("a key is new", it -> it.falsify("takeKeyId", id -> Math.min((Long) id, 20))),

    A_SLOT_IS_NOT_STORED("a slot has one owner", finding("slotOwners", List.of())),
    A_SLOT_PASSES_TO_NEW_CREDENTIALS("a slot has one owner", Fault::takeSlotsToBeTheDevices),
    A_RESTORED_KEY_GIVES_OUT_SLOTS("a slot has one owner", finding("lastRestoredKeyId", 0L)),
    A_READER_IS_GIVEN_THE_ORIGIN("no origin reaches a reader", it -> it.falsify("secretsOf", Fault::originForKey)),
    A_KEY_WITH_NO_PROOF_PASSES_TO_NEW_CREDENTIALS("one issue of credentials", Fault::grantKeysWithNoProofAgain),
    PLAIN_KEYS_OUTLIVE_A_PLAIN_CHANNEL("a proven channel has no plain key", Fault::onlyRetirePlainKeys),
    A_READER_TALKS_A_KEY_DOWN("talks a key down", it -> it.request = Fault::readingWithProofs),
    A_WRITER_TALKS_A_KEY_DOWN("talks a key down", it -> it.request = Fault::writingWithProofs),
    THE_GATEWAY_PASSES_ON_WITHOUT_PROOF("the gateway passes on only what", hidingProofsFrom(EnvelopeVerifier.class)),
    THE_GATEWAY_OPENS_WITHOUT_PROOF("the gateway opens only", hidingProofsFrom(OpeningKeys.class)),
    CHECK_CONFIRMS_ANYTHING("CHECK confirms only", it -> it.inTheService = confirmingDespite(Reason.BAD_PROOF, true)),
    ANYONE_MAY_CHECK("only a holder", it -> it.inTheService = confirmingDespite(Reason.DENIED, true)),
    A_READER_IGNORES_THE_ANSWER_TO_CHECK(
            "a reader accepts only", it -> it.inTheClient = confirmingDespite(Reason.BAD_PROOF, false)),

    AGES_FOLLOW_THE_WALL_CLOCK("a key's true age", finding("ageClock", new ClockRecords.AgeClockState(0, 0))),
    EVENTS_SEEM_NEW("no event is from before the subscription", makingKeysSeemNewOn(ChannelShape.EVENTS)),
    COMMANDS_SEEM_NEW("no command is older than its lease", makingKeysSeemNewOn(ChannelShape.COMMANDS)),
    VALUES_SEEM_NEW("older than one accepted before", makingKeysSeemNewOn(ChannelShape.STATE)),
    A_WRITER_OVERSTAYS_ITS_LEASE("no former reader has the key", it -> it.inTheClient = lengtheningLeases(true)),
    A_READER_OVERSTAYS_ITS_LEASE("the writer is not a former one", it -> it.inTheClient = lengtheningLeases(false));

    final String caughtBy;
    private final Consumer<Sabotage> plant;

    Fault(String caughtBy, Consumer<Sabotage> plant) {
        this.caughtBy = caughtBy;
        this.plant = plant;
    }

    Sabotage planted() {
        Sabotage sabotage = new Sabotage();
        plant.accept(sabotage);
        return sabotage;
    }

    private static Consumer<Sabotage> finding(String question, Object answer) {
        return sabotage -> sabotage.falsify(question, any -> answer);
    }

    private static void takeEveryRunForTheFirst(Sabotage sabotage) {
        sabotage.falsify(
                "holdingRun",
                held -> ((Optional<?>) held).map(run -> sabotage.asking().run()));
    }

    private static Object joinedAtTheStart(Object found) {
        return ((Optional<?>) found)
                .map(Readership.class::cast)
                .map(it -> new Readership(
                        it.channel(), it.device(), 0, it.listeningSince(), it.suites(), it.listenerType()));
    }

    private static Object forgettingRuns(Object records) {
        return Sabotage.overriding(
                ReplayRecords.class, records, Map.of("run", (arguments, honest) -> Optional.empty()));
    }

    private static Object withNothingBelow(Object ended) {
        return ((List<?>) ended)
                .stream()
                        .map(Presence.class::cast)
                        .map(it -> new Presence(it.environment(), it.subject(), it.level(), it.endsAt()))
                        .toList();
    }

    private static void takeSlotsToBeTheDevices(Sabotage sabotage) {
        sabotage.falsify("slotOwners", owners -> {
            List<Long> numbers = new ArrayList<>();
            ((List<?>) owners).forEach(owner -> numbers.add((Long) owner));
            if (isCalledFrom(LinkResponder.class)) {
                numbers.replaceAll(number ->
                        sabotage.isTheAskersDevice(number) ? sabotage.asking().deviceNumber() : number);
            }
            return numbers;
        });
    }

    private static Object originForKey(Object found) {
        return found instanceof KeySecrets it && it.origin() != null ? new KeySecrets(it.origin(), it.origin()) : found;
    }

    private static void grantKeysWithNoProofAgain(Sabotage sabotage) {
        Map<KnownKey, Exchange> granted = new HashMap<>();
        sabotage.inTheService = exchange -> {
            if (!(exchange.request() instanceof LinkRequest.Read)
                    || exchange.key() == null
                    || !exchange.key().hasNoProof()) {
                return exchange.reply();
            }
            if (exchange.reply() instanceof LinkReply.Grant) {
                granted.put(exchange.key(), exchange);
            }
            Exchange first = granted.getOrDefault(exchange.key(), exchange);
            boolean again =
                    isRefusal(exchange, Reason.BEFORE_JOIN) && !first.asker().equals(exchange.asker());
            return again ? first.reply() : exchange.reply();
        };
    }

    private static void onlyRetirePlainKeys(Sabotage sabotage) {
        sabotage.override("updateKey", (arguments, honest) -> {
            Key key = (Key) arguments[0];
            if (key.cause() == Key.Cause.BECAME_PROVEN) {
                arguments[0] = key.with(Key.State.RETIRED, key.retiresAt(), Key.Cause.CHANNEL_CHANGED);
            }
            return honest.apply(arguments);
        });
    }

    /** The asker then reads the grant up to the writer's id, and takes the key for a plain one. */
    private static LinkRequest readingWithProofs(LinkRequest request) {
        return request instanceof LinkRequest.Read read && !read.abilities().hasProofs()
                ? new LinkRequest.Read(read.keyId(), Abilities.TAGS)
                : request;
    }

    private static LinkRequest writingWithProofs(LinkRequest request) {
        return request instanceof LinkRequest.Write write && !write.abilities().hasProofs()
                ? new LinkRequest.Write(write.topic(), write.usualBytes(), write.batteryPercent(), Abilities.TAGS)
                : request;
    }

    /** That part of the service finds that every proven key has one reader. */
    private static Consumer<Sabotage> hidingProofsFrom(Class<?> part) {
        return sabotage -> sabotage.falsify(
                "key", found -> isCalledFrom(part) ? ((Optional<?>) found).map(Fault::withNoProof) : found);
    }

    private static Key withNoProof(Object found) {
        Key key = (Key) found;
        return new Key(
                key.id(),
                key.channel(),
                key.writer(),
                key.scope(),
                key.suite(),
                key.usualBytes(),
                key.proof().isProven() ? Proof.ONE_READER : Proof.PLAIN,
                key.sealedBy(),
                key.createdAt(),
                key.ageStart(),
                key.state(),
                key.retiresAt(),
                key.cause());
    }

    private static Function<Exchange, LinkReply> confirmingDespite(Reason reason, boolean toTheDishonest) {
        return exchange -> exchange.request() instanceof LinkRequest.Check
                        && isRefusal(exchange, reason)
                        && DishonestReaders.DEVICES.contains(exchange.asker().device()) == toTheDishonest
                ? new LinkReply.Ok()
                : exchange.reply();
    }

    /** Readers take each key for one that has just been made. */
    private static Consumer<Sabotage> makingKeysSeemNewOn(ChannelShape channel) {
        return sabotage -> sabotage.inTheClient =
                exchange -> exchange.key() != null && exchange.key().shape == channel && !isWriters(exchange)
                        ? changing(exchange.reply(), 1, 0)
                        : exchange.reply();
    }

    private static Function<Exchange, LinkReply> lengtheningLeases(boolean ofWriters) {
        return exchange -> exchange.key() != null
                        && exchange.key().shape != ChannelShape.COMMANDS
                        && isWriters(exchange) == ofWriters
                ? changing(exchange.reply(), 5, 1)
                : exchange.reply();
    }

    /** With its lease and the key's age multiplied. */
    private static LinkReply changing(LinkReply reply, int leaseFactor, int ageFactor) {
        UnaryOperator<LinkReply.Lease> lease = it -> new LinkReply.Lease(it.retired(), it.seconds() * leaseFactor);
        if (reply instanceof LinkReply.Renewal it) {
            return new LinkReply.Renewal(lease.apply(it.lease()), it.ageSeconds() * ageFactor, it.terms());
        }
        if (reply instanceof LinkReply.Grant it && it.proving() != null) {
            LinkReply.Proving was = it.proving();
            return new LinkReply.Grant(
                    lease.apply(it.lease()),
                    it.keyId(),
                    it.suite(),
                    it.kind(),
                    it.key(),
                    it.scope(),
                    it.writer(),
                    new LinkReply.Proving(was.keys(), was.madeAt(), was.ageSeconds() * ageFactor));
        }
        return reply;
    }

    private static boolean isWriters(Exchange exchange) {
        return !(exchange.request() instanceof LinkRequest.Read)
                && exchange.asker().equals(exchange.key().writer);
    }

    private static boolean isRefusal(Exchange exchange, Reason reason) {
        return exchange.reply() instanceof LinkReply.Refused refused && refused.reason() == reason;
    }

    private static boolean isCalledFrom(Class<?> caller) {
        return StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(frame -> frame.getClassName().equals(caller.getName())));
    }
}
