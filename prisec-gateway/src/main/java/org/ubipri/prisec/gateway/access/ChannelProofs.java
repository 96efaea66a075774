package org.ubipri.prisec.gateway.access;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.ubipri.prisec.gateway.keys.ProofField;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.access.Rights;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.site.ProofPlan;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.suite.Suite;

/** The proofs that a channel's active keys carry. A channel without any gets that of one writer's next key. */
final class ChannelProofs {
    private final List<KeyGroup> groups;
    private final List<String> writers;

    /** Keys with the same suite and proof, for which the newest stands. */
    private record KeyGroup(long newest, long keys) {}

    ChannelProofs(Sql sql, Channel channel) {
        groups = sql.list(
                "SELECT MAX(id) AS newest, COUNT(*) AS n FROM message_keys WHERE channel = ? AND state = 'ACTIVE'"
                        + " GROUP BY suite, form, slots ORDER BY n DESC, newest DESC",
                row -> new KeyGroup(row.number("newest"), row.number("n")),
                channel.id());
        writers = groups.isEmpty() ? new ChannelClients(sql, channel).someWriters() : List.of();
    }

    /** As the transaction has left them so far. */
    static List<Resource> within(Site site, Channel channel) {
        return new ChannelProofs(Sql.of(site.records()), channel).describe(site, channel);
    }

    /** The commonest comes first. */
    List<Resource> describe(Site site, Channel channel) {
        Rights rights = site.rights();
        Stream<Resource> inUse = groups.stream()
                .flatMap(group -> site.records().key(group.newest()).stream()
                        .map(key -> with(ProofField.of(key.proof(), key.suite()), key.suite(), key.writer())
                                .with("why", why(key, channel, rights))
                                .with("activeKeys", group.keys())));
        Stream<Resource> next = writers.stream()
                .flatMap(id -> rights.accessOf(id).stream())
                .flatMap(writer -> nextOf(writer, channel, rights).stream())
                .limit(1);
        return Stream.concat(inUse, next).toList();
    }

    private static Optional<Resource> nextOf(DeviceAccess writer, Channel channel, Rights rights) {
        Rights.Writing next = rights.writing(channel, writer);
        return Optional.ofNullable(next.proof())
                .map(plan -> with(ProofField.of(plan), next.suite().orElseThrow(), writer.id())
                        .with("activeKeys", 0));
    }

    private static Resource with(Resource proof, Suite suite, String writer) {
        return proof.with("suite", suite).with("writer", writer);
    }

    /** The reason is not stored, so the choice is made again. A key outlives small changes in its listeners. */
    private static String why(Key key, Channel channel, Rights rights) {
        ProofPlan plan = rights.accessOf(key.writer())
                .map(writer -> rights.nextKey(channel, writer, key.scope(), key.usualBytes(), key.sealedBy()))
                .map(Rights.Writing::proof)
                .orElse(null);
        if (plan != null && plan.proof().equals(key.proof())) {
            return plan.why();
        }
        return "This proof was chosen for the listeners that the channel had when the key was made."
                + (plan == null ? "" : " The writer's next key will have another. " + plan.why());
    }
}
