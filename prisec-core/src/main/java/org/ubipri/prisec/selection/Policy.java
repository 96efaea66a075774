package org.ubipri.prisec.selection;

import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.selection.internal.policy.PolicyRules;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Json;
import org.ubipri.prisec.suite.Strength;
import org.ubipri.prisec.suite.Suite;

/** How strong a suite must be for each level and place, and which suites are denied or pinned. Immutable. */
public final class Policy {

    private static final Policy DEFAULTS = new Policy(PolicyRules.defaults());

    private final PolicyRules rules;

    Policy(PolicyRules rules) {
        this.rules = rules;
    }

    /** The preset {@code prisec}, which allows every suite. */
    public static Policy defaults() {
        return DEFAULTS;
    }

    /** {@code prisec}, or {@code standards} for AES, ChaCha20-Poly1305 and Ascon alone. */
    public static Policy preset(String name) {
        return new Policy(PolicyRules.ofPreset(name));
    }

    /** Reads {@code {"preset", "minimum", "deny", "pins"}}; what is left out comes from the preset. */
    public static Policy parse(String json) {
        return new Policy(PolicyRules.read(Fields.parse(json)));
    }

    /**
     * The least that a suite must have. It never falls as the level rises or the place stops being private.
     *
     * @throws org.ubipri.prisec.PrisecException with the reason BLOCKED for that level, which no suite satisfies
     */
    public Strength minimum(AccessLevel level, EnvironmentType environmentType) {
        return rules.minimum(level, environmentType);
    }

    /** Whether the suite is not denied. It may still be too weak for a level. */
    public boolean allows(Suite suite) {
        return !rules.denied().contains(suite);
    }

    public String toJson() {
        return Json.write(rules.write());
    }

    PolicyRules rules() {
        return rules;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Policy that && rules.equals(that.rules);
    }

    @Override
    public int hashCode() {
        return rules.hashCode();
    }

    @Override
    public String toString() {
        return toJson();
    }
}
