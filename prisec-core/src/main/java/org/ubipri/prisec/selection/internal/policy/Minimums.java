package org.ubipri.prisec.selection.internal.policy;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.suite.Strength;

/** The least strength for each place and level. A minimum also holds for every higher level, and PRIVATE's everywhere. */
public record Minimums(Map<Cell, Strength> cells) {
    /** The levels that get a suite, lowest first. */
    public static final List<AccessLevel> LEVELS =
            List.of(AccessLevel.GUEST, AccessLevel.BASIC, AccessLevel.ADVANCED, AccessLevel.ADMIN);

    static final Minimums LOWEST = new Minimums(Map.of());

    private static final Strength WEAKEST = new Strength(128, 64);
    private static final Strength STRONGEST = new Strength(256, 128);

    record Cell(EnvironmentType type, AccessLevel level) {
        /** Itself, and every cell that it may not be weaker than. */
        List<Cell> floors() {
            List<Cell> floors = new ArrayList<>();
            for (AccessLevel lower : LEVELS.subList(0, LEVELS.indexOf(level) + 1)) {
                floors.add(new Cell(EnvironmentType.PRIVATE, lower));
                floors.add(new Cell(type, lower));
            }
            return floors;
        }

        @Override
        public String toString() {
            return type.name() + "." + level.name();
        }
    }

    Strength at(Cell cell) {
        return cells.getOrDefault(cell, WEAKEST);
    }

    /** These minimums with a document's laid over them. */
    Minimums adjusted(Fields types) {
        Map<Cell, Strength> given = new HashMap<>(cells);
        PolicyFields.byName(types, EnvironmentType::parse, (type, levels) -> readRow(type, Fields.of(levels)))
                .forEach((type, row) -> row.forEach((level, bits) -> given.put(new Cell(type, level), bits)));
        Minimums stated = new Minimums(given);
        Map<Cell, Strength> settled = new HashMap<>();
        for (EnvironmentType type : EnvironmentType.values()) {
            for (AccessLevel level : LEVELS) {
                Cell cell = new Cell(type, level);
                settled.put(
                        cell,
                        new Strength(
                                settle(cell, stated, "keyBits", Strength::keyBits),
                                settle(cell, stated, "tagBits", Strength::tagBits)));
            }
        }
        return new Minimums(settled);
    }

    Map<String, Object> write() {
        Map<String, Object> byType = new LinkedHashMap<>();
        for (EnvironmentType type : EnvironmentType.values()) {
            Map<String, Object> byLevel = new LinkedHashMap<>();
            LEVELS.forEach(level -> byLevel.put(level.name(), write(at(new Cell(type, level)))));
            byType.put(type.name(), byLevel);
        }
        return byType;
    }

    public static Map<String, Object> write(Strength strength) {
        Map<String, Object> document = new LinkedHashMap<>();
        document.put("keyBits", strength.keyBits());
        document.put("tagBits", strength.tagBits());
        return document;
    }

    /** An inherited number rises to its floor. One that the document changes to below its floor is an error. */
    private int settle(Cell cell, Minimums stated, String field, ToIntFunction<Strength> bits) {
        Cell highest =
                Collections.max(cell.floors(), Comparator.comparingInt(each -> bits.applyAsInt(stated.at(each))));
        int floor = bits.applyAsInt(stated.at(highest));
        int asked = bits.applyAsInt(stated.at(cell));
        if (asked < floor && asked != bits.applyAsInt(at(cell))) {
            throw new InvalidInputException(
                    cell + "." + field,
                    asked + " is below the " + floor + " of " + highest + ", which holds here too; raise this to "
                            + floor + ", remove it, or lower " + highest);
        }
        return floor;
    }

    private Map<AccessLevel, Strength> readRow(EnvironmentType type, Fields levels) {
        return PolicyFields.byName(levels, AccessLevel::parse, (level, cell) -> {
            if (level == AccessLevel.BLOCKED) {
                throw new InvalidInputException("BLOCKED gets no suite, so it has no minimum; remove it");
            }
            Fields bits = Fields.of(cell).only("keyBits", "tagBits");
            Strength inherited = at(new Cell(type, level));
            return new Strength(
                    readBits(bits, "keyBits", Strength::keyBits, inherited),
                    readBits(bits, "tagBits", Strength::tagBits, inherited));
        });
    }

    private static int readBits(Fields cell, String field, ToIntFunction<Strength> bits, Strength inherited) {
        PolicyFields.refuseBlank(cell, field);
        return cell.optionalNumber(field, bits.applyAsInt(WEAKEST), bits.applyAsInt(STRONGEST))
                .map(Long::intValue)
                .orElse(bits.applyAsInt(inherited));
    }
}
