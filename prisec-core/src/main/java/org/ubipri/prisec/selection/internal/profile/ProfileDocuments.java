package org.ubipri.prisec.selection.internal.profile;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.selection.internal.device.Architecture;
import org.ubipri.prisec.selection.internal.device.Hardware;
import org.ubipri.prisec.selection.internal.device.Power;
import org.ubipri.prisec.selection.internal.device.Radio;
import org.ubipri.prisec.selection.internal.device.SuiteSet;
import org.ubipri.prisec.selection.spi.evidence.DataFiles;
import org.ubipri.prisec.selection.spi.evidence.MeasuredPlatform;
import org.ubipri.prisec.spi.protocol.Implementation;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Names;
import org.ubipri.prisec.suite.Suite;

/** Reads and writes profile documents, and holds the built-in ones. */
public final class ProfileDocuments {
    static final String[] FIELDS = {
        "$schema",
        "base",
        "name",
        "architecture",
        "aesInstructions",
        "aesEngine",
        "implementation",
        "platform",
        "clockMhz",
        "ramBytes",
        "flashBytes",
        "onBattery",
        "batteryMah",
        "batteryMillivolts",
        "activeMilliwatts",
        "sleepMicrowatts",
        "radio",
        "maxFrameBytes",
        "suites"
    };

    private static final int LONGEST_NAME = 200;
    private static final long MOST_BYTES = 1L << 50;
    private static final Map<String, Hardware> BUILT_IN = loadBuiltIn();

    private ProfileDocuments() {}

    public static List<String> builtInIds() {
        return List.copyOf(BUILT_IN.keySet());
    }

    public static Hardware builtIn(String id) {
        return Objects.requireNonNull(BUILT_IN.get(Names.find("profile", id, BUILT_IN.keySet(), Map.of())));
    }

    public static Hardware read(@Nullable Object idOrTree) {
        if (idOrTree instanceof String id) {
            return builtIn(id);
        }
        Fields fields = Fields.of(idOrTree).only(FIELDS);
        return fields.has("base")
                ? adjust(fields.parsed("base", ProfileDocuments::builtIn), fields)
                : describe("", fields);
    }

    public static Map<String, Object> write(Hardware device) {
        Map<String, Object> document = new LinkedHashMap<>();
        document.put("base", device.base());
        document.put("name", device.name());
        document.put("architecture", device.architecture().toString());
        document.put("aesInstructions", device.aesInstructions());
        if (device.aesEngine()) {
            document.put("aesEngine", true);
        }
        if (device.implementation() != Implementation.UNKNOWN) {
            document.put("implementation", device.implementation().toString());
        }
        document.put("platform", device.platform());
        document.put("clockMhz", device.clockMhz());
        document.put("ramBytes", device.ramBytes());
        document.put("flashBytes", device.flashBytes());
        device.power().writeTo(document);
        document.put("radio", device.radio().toString());
        document.put("maxFrameBytes", device.maxFrameBytes());
        document.values().removeIf(value -> value.equals("") || value.equals(0L));
        if (!device.suites().equals(SuiteSet.ALL)) {
            document.put("suites", device.suites().names());
        }
        return document;
    }

    private static Map<String, Hardware> loadBuiltIn() {
        Fields profiles = Fields.parse(DataFiles.text("profiles.json"));
        Map<String, Hardware> devices = new LinkedHashMap<>();
        for (String id : profiles.names()) {
            devices.put(id, profiles.object(id, fields -> describe(id, fields.only(FIELDS))));
        }
        return devices;
    }

    private static Hardware describe(String id, Fields fields) {
        Architecture architecture = fields.parsed("architecture", Architecture::parse);
        String platform = platform(fields).orElse(coreNamedBy(fields.text("architecture")));
        return adjust(
                new Hardware(
                        id,
                        "",
                        architecture,
                        fields.flag("aesInstructions"),
                        false,
                        Implementation.UNKNOWN,
                        platform,
                        0,
                        0,
                        0,
                        Power.UNSTATED,
                        Radio.NONE,
                        0,
                        SuiteSet.ALL),
                fields);
    }

    private static Hardware adjust(Hardware base, Fields fields) {
        requireUnchanged(
                "architecture", fields.optionalParsed("architecture", Architecture::parse), base.architecture());
        requireUnchanged("aesInstructions", fields.optional("aesInstructions", fields::flag), base.aesInstructions());
        requireUnchanged("platform", platform(fields), base.platform());
        return new Hardware(
                base.base(),
                fields.optionalParsed("name", ProfileDocuments::shortName).orElse(base.name()),
                base.architecture(),
                base.aesInstructions(),
                fields.optional("aesEngine", fields::flag).orElse(base.aesEngine()),
                fields.optionalParsed("implementation", Implementation::parse).orElse(base.implementation()),
                base.platform(),
                fields.optionalNumber("clockMhz", 1, 100_000).orElse(base.clockMhz()),
                fields.optionalNumber("ramBytes", 1, MOST_BYTES).orElse(base.ramBytes()),
                fields.optionalNumber("flashBytes", 1, MOST_BYTES).orElse(base.flashBytes()),
                base.power().adjusted(fields),
                fields.optionalParsed("radio", Radio::parse).orElse(base.radio()),
                fields.optionalNumber("maxFrameBytes", 1, Integer.MAX_VALUE).orElse(base.maxFrameBytes()),
                fields.has("suites")
                        ? base.suites().and(SuiteSet.of(fields.list("suites", Suite::parse)))
                        : base.suites());
    }

    private static Optional<String> platform(Fields fields) {
        return fields.optionalParsed("platform", MeasuredPlatform::byId).map(MeasuredPlatform::id);
    }

    /** Some names of an architecture also tell which of the simulated cores it is. */
    private static String coreNamedBy(String architecture) {
        return switch (Names.fold(architecture)) {
            case "cortexm0", "cortexm0+", "armv6m" -> "cortex-m0";
            case "cortexm4", "cortexm4f", "armv7em" -> "cortex-m4";
            default -> "";
        };
    }

    private static <T> void requireUnchanged(String field, Optional<T> given, T inherited) {
        if (given.isPresent() && !given.get().equals(inherited)) {
            throw new InvalidInputException(
                    field, "the base profile has " + inherited + "; leave out base to describe another processor");
        }
    }

    private static String shortName(String name) {
        if (name.isEmpty() || name.length() > LONGEST_NAME) {
            throw new InvalidInputException("expected 1 to " + LONGEST_NAME + " characters");
        }
        return name;
    }
}
