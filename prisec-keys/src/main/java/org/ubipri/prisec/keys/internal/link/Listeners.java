package org.ubipri.prisec.keys.internal.link;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.keys.internal.access.ProofChoice;
import org.ubipri.prisec.keys.internal.access.SuiteChoice;
import org.ubipri.prisec.keys.internal.lifecycle.CountedListeners;
import org.ubipri.prisec.keys.internal.lifecycle.KeyRules;
import org.ubipri.prisec.keys.internal.lifecycle.KeyTransaction;
import org.ubipri.prisec.keys.spi.access.Rights;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.site.Role;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.KeyRecords;
import org.ubipri.prisec.keys.spi.store.ListenerType;
import org.ubipri.prisec.keys.spi.store.Readership;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.suite.Suite;

/** Has a channel's keys follow a reader that asks for its messages. */
final class Listeners {
    private Listeners() {}

    /** Empty if the reader's program, with the {@code suites} that it declares, may have the messages under this filter. */
    static Optional<Reason> admit(
            KeyTransaction tx,
            Channel channel,
            TopicFilter filter,
            DeviceAccess reader,
            Abilities abilities,
            @Nullable Set<Suite> suites,
            long run) {
        if (!reader.is(Role.READER, channel)
                || !channel.topic().allOf(Role.READER, reader.id()).overlaps(filter)) {
            return Optional.of(Reason.DENIED);
        }
        if (channel.proveWriter() && !abilities.hasProofs()) {
            return Optional.of(Reason.NEEDS_PROOF);
        }
        if (!new Rights(tx.site()).mayListen(channel, reader.declaring(suites), filter)) {
            // It takes its place among the listeners now, so that previews know of it.
            countForSuites(tx, channel.id(), reader);
            countForCosts(tx, channel, reader);
            return Optional.of(Reason.NO_SUITE);
        }
        retireEarlierKeys(tx, channel, filter, reader, run);
        countForSuites(tx, channel.id(), reader);
        countForProofs(tx, channel, reader, abilities);
        countForCosts(tx, channel, reader);
        return Optional.empty();
    }

    private static void retireEarlierKeys(
            KeyTransaction tx, Channel channel, TopicFilter filter, DeviceAccess reader, long run) {
        Readership readership = tx.readershipOf(channel, reader);
        for (Key key : tx.keysToCheckOnListening(reader, channel, filter)) {
            boolean heldInAnotherRun = tx.records()
                    .holdingRun(key.id(), reader.id())
                    .filter(held -> held != run)
                    .isPresent();
            KeyRules.causeToRekeyFor(key, channel, readership, heldInAnotherRun)
                    .ifPresent(cause -> tx.apply(cause, key));
        }
    }

    /** On an addressed channel each key has one reader, whose costs count whether or not it listens. */
    private static void countForCosts(KeyTransaction tx, Channel channel, DeviceAccess reader) {
        if (!channel.topic().isAddressed() && CountedListeners.count(tx, channel.id(), reader)) {
            tx.reviewSuites(tx.records().activeKeysOn(channel.id()));
        }
    }

    /** From now on the channel's writers use suites that it has. */
    static void countForSuites(KeyTransaction tx, String channel, DeviceAccess reader) {
        KeyRecords records = tx.records();
        records.readership(channel, reader.id())
                .filter(known -> !known.isListening())
                .ifPresent(readership -> {
                    // Writers already allow for a listener that has the suites of an earlier one.
                    boolean narrows = reader.narrowsSuites()
                            && !records.listenerSuites(channel).contains(readership.suites());
                    records.putReadership(readership.listeningFrom(tx.now()));
                    if (narrows) {
                        tx.reviewSuites(records.activeKeysOn(channel));
                    }
                });
    }

    /**
     * From now on the channel's writers make a proof that it can check, if they can. It counts on a plain channel too, so
     * that the first proven keys are right.
     */
    static void countForProofs(KeyTransaction tx, Channel channel, DeviceAccess reader, Abilities abilities) {
        KeyRecords records = tx.records();
        Readership readership = records.readership(channel.id(), reader.id()).orElseThrow();
        ListenerType was = readership.listenerType();
        // It can only lose Ed25519, or by changing back and forth it could retire keys without end.
        ListenerType type =
                ListenerType.of(reader, abilities.hasSignatures() && (was == null || was.verifiesSignatures()));
        if (!abilities.hasProofs() || type.equals(was)) {
            return;
        }
        boolean changesNothing = !channel.proveWriter()
                || channel.topic().isAddressed()
                || ProofChoice.isSaturated(records.listenerTypes(channel.id()), type);
        records.putReadership(readership.with(type));
        if (!changesNothing) {
            List<Key> outdated = new ArrayList<>(records.activeKeysOn(channel.id()));
            SuiteChoice choice = new SuiteChoice(tx.site());
            outdated.removeIf(key -> !choice.hasOutdatedProof(key));
            tx.apply(Key.Cause.PROOF_CHANGED, outdated);
        }
    }
}
