package org.ubipri.prisec.selection.internal.policy;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.selection.internal.device.SuiteSet;
import org.ubipri.prisec.selection.internal.profile.ProfileDocuments;
import org.ubipri.prisec.selection.spi.evidence.DataFiles;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Names;
import org.ubipri.prisec.suite.Strength;
import org.ubipri.prisec.suite.Suite;

/**
 * What a policy says.
 *
 * @param preset kept by name, so that a saved policy still denies what its preset denies when there are more suites
 * @param denied the preset's denials and the policy's own
 * @param pins by built-in profile
 */
public record PolicyRules(String preset, Minimums minimums, SuiteSet denied, Map<String, Suite> pins) {

    private static final List<String> PRESETS = List.of("prisec", "standards");
    private static final PolicyRules DEFAULTS = readPreset("prisec", Minimums.LOWEST);

    public static PolicyRules ofPreset(String name) {
        return readPreset(Names.find("preset", name, PRESETS, Map.of()), DEFAULTS.minimums);
    }

    public static PolicyRules defaults() {
        return DEFAULTS;
    }

    /** What the document leaves out comes from its preset. */
    public static PolicyRules read(Fields fields) {
        PolicyFields.refuseBlank(fields.only("preset", "minimum", "deny", "pins"), "preset");
        return fields.optionalParsed("preset", PolicyRules::ofPreset)
                .orElse(DEFAULTS)
                .adjusted(fields);
    }

    public Strength minimum(AccessLevel level, EnvironmentType type) {
        if (level == AccessLevel.BLOCKED) {
            throw new PrisecException(
                    Reason.BLOCKED, "the level BLOCKED gets no suite and no key; it takes GUEST or higher");
        }
        return minimums.at(new Minimums.Cell(type, level));
    }

    public Map<String, Object> write() {
        Map<String, Object> pinned = new LinkedHashMap<>();
        pins.forEach((profile, suite) -> pinned.put(profile, suite.toString()));
        Map<String, Object> document = new LinkedHashMap<>();
        document.put("preset", preset);
        document.put("minimum", minimums.write());
        document.put("deny", denied.names());
        document.put("pins", pinned);
        return document;
    }

    /** A preset lists what it allows, so a new suite is denied until it is listed. */
    private static PolicyRules readPreset(String name, Minimums inherited) {
        Fields file = Fields.parse(DataFiles.text("policies/" + name + ".json")).only("minimum", "allow");
        SuiteSet allowed = file.has("allow") ? SuiteSet.of(file.list("allow", Suite::parse)) : SuiteSet.ALL;
        return new PolicyRules(name, inherited, allowed.others(), Map.of()).adjusted(file);
    }

    private PolicyRules adjusted(Fields fields) {
        Minimums table = fields.has("minimum") ? fields.object("minimum", minimums::adjusted) : minimums;
        SuiteSet deny = fields.has("deny") ? denied.or(SuiteSet.of(fields.list("deny", Suite::parse))) : denied;
        if (deny.equals(SuiteSet.ALL)) {
            throw new InvalidInputException("deny", "this denies every suite; leave at least one");
        }
        Map<String, Suite> pinned = new TreeMap<>(pins);
        if (fields.has("pins")) {
            pinned.putAll(fields.object(
                    "pins",
                    profiles -> PolicyFields.byName(
                            profiles, id -> ProfileDocuments.builtIn(id).base(), (id, suite) -> readPin(suite, deny))));
        }
        return new PolicyRules(preset, table, deny, pinned);
    }

    private static Suite readPin(Object name, SuiteSet deny) {
        Suite suite = Suite.parse(name.toString());
        if (deny.contains(suite)) {
            throw new InvalidInputException(suite + " is both pinned and denied; choose one");
        }
        return suite;
    }
}
