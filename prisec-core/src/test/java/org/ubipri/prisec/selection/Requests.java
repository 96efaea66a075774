package org.ubipri.prisec.selection;

import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.suite.Suite;

/** Short ways to ask for a decision. */
final class Requests {
    static final int MIB = 1 << 20;

    private Requests() {}

    /** A built-in id, or JSON with single quotes. */
    static DeviceProfile profile(String idOrJson) {
        return idOrJson.startsWith("{")
                ? DeviceProfile.parse(idOrJson.replace('\'', '"'))
                : DeviceProfile.builtIn(idOrJson);
    }

    static SelectionRequest inPrivate(String profile, AccessLevel level) {
        return SelectionRequest.of(profile(profile), level, EnvironmentType.PRIVATE);
    }

    static SelectionRequest guest(String profile) {
        return inPrivate(profile, AccessLevel.GUEST);
    }

    static Selection select(SelectionRequest request) {
        return Selector.standard().select(request);
    }

    static Fields document(SelectionRequest request) {
        return Fields.parse(select(request).toJson());
    }

    static String reason(Selection selection, Suite suite) {
        return selection.candidates().stream()
                .filter(candidate -> candidate.suite() == suite)
                .findFirst()
                .orElseThrow()
                .reason();
    }
}
