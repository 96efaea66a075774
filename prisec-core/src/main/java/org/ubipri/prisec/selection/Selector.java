package org.ubipri.prisec.selection;

import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.selection.internal.decision.Decision;
import org.ubipri.prisec.selection.internal.request.SelectionInput;

/** Chooses suites under one policy. Thread-safe; the same request always gets the same answer. */
public final class Selector {
    private static final int REMEMBERED = 1024;
    private static final Selector STANDARD = new Selector(Policy.defaults());

    private final Policy policy;

    /** A request has one slot, by its hash, and takes it over from any other. */
    private final AtomicReferenceArray<Remembered> recent = new AtomicReferenceArray<>(REMEMBERED);

    private record Remembered(SelectionRequest request, Selection selection) {}

    private Selector(Policy policy) {
        this.policy = Objects.requireNonNull(policy, "policy");
    }

    /**
     * Chooses under {@link Policy#defaults()}, which allows every suite. This is not the preset {@code standards}: for
     * that, use {@code Selector.of(Policy.preset("standards"))}.
     */
    public static Selector standard() {
        return STANDARD;
    }

    public static Selector of(Policy policy) {
        return new Selector(policy);
    }

    public Policy policy() {
        return policy;
    }

    /** As {@link #select(SelectionRequest)}, for the device's usual payload size and objective. */
    public Selection select(DeviceProfile profile, AccessLevel level, EnvironmentType environmentType) {
        return select(SelectionRequest.of(profile, level, environmentType));
    }

    /**
     * The cheapest suite that is strong enough and that the device can use.
     *
     * @throws PrisecException with the reason BLOCKED or NO_SUITE, and a message that says what would help
     */
    public Selection select(SelectionRequest request) {
        int hash = request.hashCode();
        int slot = (hash ^ hash >>> 16) & (REMEMBERED - 1);
        Remembered remembered = recent.get(slot);
        if (remembered == null || !remembered.request().equals(request)) {
            remembered = new Remembered(request, new Selection(new Decision(policy.rules(), request.input())));
            recent.set(slot, remembered);
        }
        return remembered.selection();
    }

    /**
     * As {@link #select(SelectionRequest)}, for an application that asks again as its readings change and does not want
     * the suite to flap. A battery that was low counts as low until it reaches 35%, and the payload size that {@code
     * current} was chosen for stands as long as the suite for it can carry the new one. Any other change counts at once.
     */
    public Selection reselect(Selection current, SelectionRequest request) {
        SelectionInput earlier = current.decision().input();
        SelectionRequest steady = request.after(earlier);
        Selection afresh = select(steady);
        try {
            Selection atEarlierSize = select(steady.withBytes(earlier.bytes()));
            return afresh.decision().isPossible(atEarlierSize.suite()) ? atEarlierSize : afresh;
        } catch (PrisecException earlierSizeNoLongerFits) {
            return afresh;
        }
    }
}
