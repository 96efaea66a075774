package org.ubipri.prisec.gateway.access;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.access.Rights;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Obstacle;
import org.ubipri.prisec.keys.spi.site.Role;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.spi.text.Amounts;

/** Tells an operator what a change of a channel's {@code proveWriter} costs. The preview and {@code apply} share it. */
public final class ProofChange {
    private static final int DEVICES_NAMED = 10;

    private final Site site;
    private final String id;
    private final boolean turnsOn;
    private final long plainKeys;
    private final List<Key> activeKeys;

    private ProofChange(Site site, String id, boolean turnsOn) {
        this.site = site;
        this.id = id;
        this.turnsOn = turnsOn;
        this.plainKeys = Sql.of(site.records())
                .number("SELECT COUNT(*) FROM message_keys WHERE channel = ? AND state <> 'REVOKED' AND form = 0", id);
        this.activeKeys = turnsOn ? site.records().activeKeysOn(id) : List.of();
    }

    /** Call it before the channel is saved. It is empty for a new channel, and if the setting stays as it is. */
    public static Optional<ProofChange> ofSaving(Channel given, Site site) {
        return site.channel(given.id())
                .filter(stored -> given.orProveWriter(stored.proveWriter()).proveWriter() != stored.proveWriter())
                .map(stored -> new ProofChange(site, stored.id(), !stored.proveWriter()));
    }

    /** Call it once the channel is saved, in the same transaction. */
    public List<String> warnings() {
        if (!turnsOn) {
            return List.of("with proveWriter off, any reader of channel " + id + " can seal in a writer's name");
        }
        Channel channel = site.channel(id).orElseThrow();
        ChannelClients clients = ChannelClients.within(site, channel);
        Map<ClientState, Long> counts = clients.countByState();
        List<String> warnings = new ArrayList<>();
        if (plainKeys > 0) {
            warnings.add("turning proveWriter on revokes " + Amounts.count(plainKeys, "plain key") + " of channel " + id
                    + ". Unread messages and retained values under revoked keys are lost; Java writers that are"
                    + " running publish their retained values and wills again");
        }
        named(ClientState.OLD_CLIENT, clients, counts)
                .ifPresent(devices -> warnings.add("channel " + id
                        + " refuses these devices with NEEDS_PROOF until their clients are upgraded: " + devices));
        named(ClientState.NOT_ASKED, clients, counts)
                .ifPresent(devices -> warnings.add("these devices have not shown which client they have, and channel "
                        + id + " refuses them with NEEDS_PROOF if it is old: " + devices));
        withoutRoom(channel).ifPresent(warnings::add);
        return warnings;
    }

    /** The writers for whose next key the rules find no proof, going by the payload size of the key that they had. */
    private Optional<String> withoutRoom(Channel channel) {
        Rights rights = site.rights();
        SortedMap<String, Obstacle> refused = new TreeMap<>();
        for (Key key : activeKeys) {
            rights.accessOf(key.writer())
                    .filter(writer -> writer.is(Role.WRITER, channel, key.scope()))
                    // What the gateway seals does not pass through the device's frames.
                    .filter(writer -> writer.link() != null && writer.device().reportTopic() == null)
                    .map(writer -> rights.nextKey(channel, writer, key.scope(), key.usualBytes(), key.sealedBy()))
                    .map(Rights.Writing::obstacle)
                    .ifPresent(obstacle -> refused.put(key.writer(), obstacle));
        }
        return refused.entrySet().stream()
                .findFirst()
                .map(first -> "channel " + id + " refuses these writers with NO_SUITE: "
                        + listed(refused.keySet().stream(), refused.size()) + ". For " + first.getKey() + ", "
                        + first.getValue().describe());
    }

    private static Optional<String> named(ClientState state, ChannelClients clients, Map<ClientState, Long> counts) {
        return Optional.ofNullable(counts.get(state))
                .filter(total -> total > 0)
                .map(total -> listed(
                        clients.first(DEVICES_NAMED, Set.of(state), "").stream().map(ChannelClients.Client::device),
                        total));
    }

    private static String listed(Stream<String> devices, long total) {
        return devices.limit(DEVICES_NAMED).collect(Collectors.joining(", "))
                + (total > DEVICES_NAMED ? " and " + (total - DEVICES_NAMED) + " more" : "");
    }
}
