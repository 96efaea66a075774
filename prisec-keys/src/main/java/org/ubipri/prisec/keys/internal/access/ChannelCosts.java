package org.ubipri.prisec.keys.internal.access;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.keys.internal.access.CostChoice.Decider;
import org.ubipri.prisec.keys.internal.access.CostChoice.Party;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.store.CostProfile;
import org.ubipri.prisec.keys.spi.store.SealedBy;
import org.ubipri.prisec.selection.Selection;
import org.ubipri.prisec.selection.SelectionModel;
import org.ubipri.prisec.selection.SelectionRequest;
import org.ubipri.prisec.selection.spi.MessageCost;
import org.ubipri.prisec.spi.protocol.ChannelKind;
import org.ubipri.prisec.spi.protocol.Proof;
import org.ubipri.prisec.spi.text.Amounts;
import org.ubipri.prisec.spi.util.LruMap;
import org.ubipri.prisec.suite.Suite;

/** Finds what the messages under one key cost all who seal or open them, and says whose costs decide its suite. */
final class ChannelCosts {
    private static final Map<Work, Map<Suite, MessageCost>> KNOWN = Collections.synchronizedMap(new LruMap<>(1024));

    private record Work(SelectionRequest request, boolean opens, int proofTags) {}

    private final SiteView site;
    private final KeyRequest key;
    private final Suite writersOwn;
    private final Optional<DeviceAccess> addressee;
    private final Map<CostProfile, Integer> listeners;
    private final @Nullable CostChoice choice;

    /** {@code own} is what the writer would choose by its own cost of sealing, among the suites that are left to it. */
    ChannelCosts(SiteView site, KeyRequest key, Selection own) {
        this.site = site;
        this.key = key;
        writersOwn = own.suite();
        addressee = key.addressee(site);
        listeners = key.channel().topic().isAddressed()
                ? addressee.map(reader -> Map.of(site.costsOf(reader), 1)).orElse(Map.of())
                : ListenerWeights.on(site.records(), key.channel().id());
        List<Suite> contenders = SelectionModel.contenders(own);
        int bytes = SelectionModel.bytes(own);
        List<Party> parties = new ArrayList<>();
        if (contenders.size() > 1) {
            if (key.sealedBy() != SealedBy.GATEWAY) {
                parties.add(party(site.costsOf(key.writer()), true, 1, contenders, bytes));
            }
            listeners.forEach((costs, weight) -> {
                // One that has been passed over for its suites opens none of the messages.
                if (costs.suites().containsAll(contenders)) {
                    parties.add(party(costs, false, weight, contenders, bytes));
                }
            });
        }
        choice = parties.isEmpty() ? null : new CostChoice(contenders, parties);
    }

    Suite cheapest() {
        return choice == null ? writersOwn : choice.cheapest();
    }

    /** To follow the reason for the writer's own choice. Empty if there is nothing to add. */
    String why() {
        if (choice == null || (listeners.isEmpty() && cheapest() == writersOwn)) {
            return "";
        }
        if (cheapest() != writersOwn) {
            return " That is for the writer alone, with a plain message. Counting the " + furtherCosts()
                    + " too, the key gets " + cheapest() + because(choice, writersOwn);
        }
        return choice.rival()
                .map(rival -> " Not every device finds it cheapest, but the key keeps it" + because(choice, rival))
                .orElse(" It is the cheapest for the writer " + key.writer().id() + " and for its listeners alike.");
    }

    private String furtherCosts() {
        if (listeners.isEmpty()) {
            return proofTags() > 0 ? "proof" : "time";
        }
        return proofTags() > 0 ? "listeners and the proof" : "listeners";
    }

    private String because(CostChoice made, Suite loser) {
        Decider decider = made.against(loser);
        Function<Suite, String> cost = suite -> decider.savesEnergy()
                ? Amounts.energy(decider.party().costOf(suite).microjoules())
                : Amounts.time(decider.party().costOf(suite).nanos());
        return ", because of " + nameOf(decider.party()) + ". A message" + (proofTags() > 0 ? " with its proof" : "")
                + " costs that device an estimated " + cost.apply(cheapest()) + ", against " + cost.apply(loser)
                + " in "
                + loser + (decider.savesEnergy() ? ", and batteries count first." : ".");
    }

    private String nameOf(Party party) {
        if (party.isWriter()) {
            return "the writer " + key.writer().id();
        }
        return addressee
                .map(reader -> "the reader " + reader.id())
                .orElseGet(() -> listenerWith(party.profile(), key.channel(), site));
    }

    /** Names one of the channel's counted listeners that have these costs. */
    static String listenerWith(CostProfile costs, Channel channel, SiteView site) {
        return site.records()
                .countedListeners()
                .firstWith(channel.id(), costs)
                .map(listener -> "the listener " + listener.device()
                        + (listener.isListening() ? "" : " (which counts for a day after it leaves or changes)"))
                .orElse("a listener");
    }

    private Party party(CostProfile costs, boolean isWriter, int devices, List<Suite> contenders, int bytes) {
        // The contenders are strong enough already, so the level and the place have no say.
        SelectionRequest request = SelectionRequest.of(costs.profile(), AccessLevel.GUEST, EnvironmentType.PRIVATE)
                .withBytes(bytes)
                .among(Set.copyOf(contenders));
        Work work = new Work(site.describe(request, costs), !isWriter, proofTags());
        return new Party(
                costs,
                isWriter,
                devices,
                KNOWN.computeIfAbsent(
                        work, absent -> MessageCost.bySuite(work.request(), work.opens(), work.proofTags())));
    }

    /** It goes by the weights, and not by the proof that the key will have, since that follows each listener at once. */
    private int proofTags() {
        Channel channel = key.channel();
        if (!channel.proveWriter() || (channel.topic().isAddressed() && channel.kind() != ChannelKind.STATE)) {
            return 0;
        }
        int readers = listeners.values().stream().mapToInt(Integer::intValue).sum();
        return Math.min(1 + Math.max(1, readers), Proof.MAX_SLOTS);
    }
}
