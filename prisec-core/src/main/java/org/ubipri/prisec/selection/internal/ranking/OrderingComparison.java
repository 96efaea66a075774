package org.ubipri.prisec.selection.internal.ranking;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.ubipri.prisec.selection.internal.device.SuiteSet;
import org.ubipri.prisec.selection.internal.request.CostObjective;
import org.ubipri.prisec.selection.internal.request.SelectionContext;
import org.ubipri.prisec.selection.spi.evidence.Citation;
import org.ubipri.prisec.selection.spi.evidence.Grade;
import org.ubipri.prisec.selection.spi.evidence.MeasuredPlatform;
import org.ubipri.prisec.selection.spi.evidence.Ordering;
import org.ubipri.prisec.selection.spi.evidence.Ordering.Claim;
import org.ubipri.prisec.selection.spi.evidence.Ordering.Relation;
import org.ubipri.prisec.spi.text.Amounts;
import org.ubipri.prisec.suite.Suite;

/** Compares suites by what one source says in words, at the size nearest to the payload's that it tried. */
public final class OrderingComparison implements Comparison {
    private final MeasuredPlatform platform;
    private final int measuredBytes;

    /** Those about the objective first. Claims about time stand in for energy, and the reverse, only to fill gaps. */
    private final List<Claim> claims = new ArrayList<>();

    private long compared;

    OrderingComparison(SelectionContext context, List<Claim> published, MeasuredPlatform platform) {
        this.platform = platform;
        measuredBytes = nearestSize(published, context.bytes);
        List<Claim> aboutTheOther = new ArrayList<>();
        for (Claim claim : published) {
            if (applies(claim.ordering()) && context.radioCannotReverse(claim.better(), claim.worse())) {
                boolean aboutEnergy = claim.ordering().relation() == Relation.USES_LESS_ENERGY_THAN;
                (aboutEnergy == (context.objective == CostObjective.ENERGY) ? claims : aboutTheOther).add(claim);
                compared |= SuiteSet.bit(claim.better()) | SuiteSet.bit(claim.worse());
            }
        }
        claims.addAll(aboutTheOther);
    }

    @Override
    public void forEachPair(BiConsumer<Suite, Suite> pair) {
        claims.forEach(claim -> pair.accept(claim.better(), claim.worse()));
    }

    @Override
    public boolean compares(Suite suite) {
        return (compared & SuiteSet.bit(suite)) != 0;
    }

    @Override
    public String explain(Suite cheaper, Suite dearer) {
        Citation citation = first(claim -> claim.better() == cheaper && claim.worse() == dearer)
                .map(claim -> cite(claim, "it"))
                .orElseThrow(IllegalArgumentException::new);
        return citation.figure() + " " + citation.inBrackets();
    }

    @Override
    public Optional<Citation> cite(Suite suite) {
        Optional<Claim> won = first(claim -> claim.better() == suite);
        return (won.isPresent() ? won : first(claim -> claim.worse() == suite))
                .map(claim -> cite(claim, claim.worse().toString()));
    }

    @Override
    public Optional<Citation> cite(Suite suite, List<Suite> rivals) {
        for (Suite rival : rivals) {
            Optional<Claim> between = first(claim -> (claim.better() == suite && claim.worse() == rival)
                    || (claim.better() == rival && claim.worse() == suite));
            if (between.isPresent()) {
                return between.map(claim -> cite(claim, claim.worse().toString()));
            }
        }
        return cite(suite);
    }

    @Override
    public Optional<MeasuredPlatform> platform() {
        return Optional.of(platform);
    }

    /** The size that the source tried; 0 if it does not say. */
    public int measuredBytes() {
        return measuredBytes;
    }

    private Optional<Claim> first(Predicate<Claim> wanted) {
        return claims.stream().filter(wanted).findFirst();
    }

    private Citation cite(Claim claim, String worse) {
        Ordering ordering = claim.ordering();
        String figure = claim.better() + (ordering.relation() == Relation.USES_LESS_ENERGY_THAN ? " " : " is ")
                + ordering.relation() + " " + worse
                + (ordering.isOfBareCiphers() ? ", going by the bare ciphers," : "")
                + (measuredBytes > 0 ? " at " + Amounts.size(measuredBytes) : "") + " on the " + platform.name();
        return new Citation(
                figure, Grade.ORDERING_ONLY, ordering.source(), ordering.locator(), ordering.implementation());
    }

    private boolean applies(Ordering ordering) {
        return ordering.relation() != Relation.DRAWS_LESS_POWER_THAN
                && (ordering.sizes().isEmpty() || ordering.sizes().contains(measuredBytes));
    }

    private static int nearestSize(List<Claim> claims, int bytes) {
        int nearest = 0;
        for (Claim claim : claims) {
            for (int size : claim.ordering().sizes()) {
                if (nearest == 0 || Math.abs(size - bytes) < Math.abs(nearest - bytes)) {
                    nearest = size;
                }
            }
        }
        return nearest;
    }
}
