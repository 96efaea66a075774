package org.ubipri.prisec.selection.spi;

import java.time.Duration;
import java.util.Map;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.Objective;
import org.ubipri.prisec.selection.Selection;
import org.ubipri.prisec.selection.SelectionModel;
import org.ubipri.prisec.selection.SelectionRequest;
import org.ubipri.prisec.selection.internal.decision.DecisionFormat;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.text.Fields;

/** A request for a decision, and the decision, as documents. */
public final class SelectionFormat {
    private SelectionFormat() {}

    /** What {@link Selection#toJson} writes. */
    public static Map<String, Object> write(Selection selection) {
        return DecisionFormat.write(SelectionModel.decision(selection));
    }

    /** Reads every field but the profile, and leaves it to the caller to refuse unknown ones. */
    public static SelectionRequest readRequest(DeviceProfile profile, Fields fields) {
        AccessLevel level = fields.parsed("level", AccessLevel::parse);
        EnvironmentType type = fields.parsed("environment", EnvironmentType::parse);
        long bytes =
                fields.optionalNumber("bytes", 0, Envelope.MAX_PAYLOAD_BYTES).orElse(0L);
        SelectionRequest request = SelectionRequest.of(profile, level, type).withBytes((int) bytes);
        if (fields.has("objective")) {
            request = request.withObjective(fields.parsed("objective", Objective::parse));
        }
        if (fields.has("intervalSeconds")) {
            request = request.withInterval(Duration.ofSeconds(fields.number("intervalSeconds", 1, 31_536_000)));
        }
        return fields.has("battery") ? request.withBattery((int) fields.number("battery", 0, 100)) : request;
    }
}
