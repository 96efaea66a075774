package org.ubipri.prisec.selection.spi;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.selection.Calibration;
import org.ubipri.prisec.selection.SelectionModel;
import org.ubipri.prisec.selection.Selector;
import org.ubipri.prisec.selection.internal.cost.Study;
import org.ubipri.prisec.selection.internal.decision.Decision;
import org.ubipri.prisec.selection.internal.policy.Minimums;
import org.ubipri.prisec.selection.internal.policy.PolicyRules;
import org.ubipri.prisec.selection.internal.profile.ProfileDocuments;
import org.ubipri.prisec.selection.internal.request.SelectionInput;
import org.ubipri.prisec.spi.text.Csv;

/** The decision for every built-in profile, environment type and level. BLOCKED gets nothing, so it has no rows. */
public final class PolicyTable {
    private static final List<String> COLUMNS =
            List.of("profile", "environment", "level", "suite", "keyBits", "tagBits", "objective", "bytes", "grade");

    private final List<Map<String, Object>> rows = new ArrayList<>();

    private PolicyTable() {}

    public static PolicyTable of(Selector selector) {
        return of(selector, Map.of());
    }

    /** With the calibrations that have been uploaded for built-in profiles, by id. */
    public static PolicyTable of(Selector selector, Map<String, Calibration> calibrations) {
        PolicyRules rules = SelectionModel.rules(selector.policy());
        PolicyTable table = new PolicyTable();
        for (String profile : ProfileDocuments.builtInIds()) {
            Calibration calibration = calibrations.get(profile);
            List<Study> here = calibration == null ? List.of() : List.of(SelectionModel.study(calibration));
            for (EnvironmentType type : EnvironmentType.values()) {
                for (AccessLevel level : Minimums.LEVELS) {
                    table.rows.add(
                            row(rules, SelectionInput.usual(ProfileDocuments.builtIn(profile), level, type, here)));
                }
            }
        }
        return table;
    }

    /** A row whose request is refused has no {@code suite}. */
    public List<Map<String, Object>> toDocument() {
        return List.copyOf(rows);
    }

    public String toCsv() {
        StringBuilder csv = new StringBuilder(Csv.line(COLUMNS));
        for (Map<String, Object> row : rows) {
            csv.append(Csv.line(
                    COLUMNS.stream().map(column -> row.getOrDefault(column, "")).collect(Collectors.toList())));
        }
        return csv.toString();
    }

    private static Map<String, Object> row(PolicyRules rules, SelectionInput input) {
        Map<String, Object> row = new LinkedHashMap<>();
        row.put("profile", input.device().base());
        row.put("environment", input.environmentType().name());
        row.put("level", input.level().name());
        try {
            Decision decision = new Decision(rules, input);
            row.put("suite", decision.suite().toString());
            row.putAll(Minimums.write(decision.suite().strength()));
            row.put("objective", decision.context.objective.toString());
            row.put("bytes", decision.context.bytes);
            row.put("grade", decision.grade(decision.suite()).toString());
            row.put("why", decision.why());
        } catch (PrisecException refusal) {
            row.put("why", String.valueOf(refusal.getMessage()));
        }
        return Collections.unmodifiableMap(row);
    }
}
