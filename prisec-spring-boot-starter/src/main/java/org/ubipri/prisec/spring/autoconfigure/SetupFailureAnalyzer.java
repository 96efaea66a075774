package org.ubipri.prisec.spring.autoconfigure;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.spring.internal.listener.ListenerScan;

/** Has Spring Boot print a bad setting or listener method as one line. Other faults keep their stack traces. */
final class SetupFailureAnalyzer extends AbstractFailureAnalyzer<InvalidInputException> {
    @Override
    protected @Nullable FailureAnalysis analyze(Throwable failure, InvalidInputException cause) {
        boolean ofStarter =
                cause.where().startsWith(Setting.PREFIX) || cause.where().startsWith(ListenerScan.PLACE);
        return ofStarter ? new FailureAnalysis(cause.getMessage(), null, cause) : null;
    }
}
