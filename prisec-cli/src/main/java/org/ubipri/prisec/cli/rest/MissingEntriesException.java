package org.ubipri.prisec.cli.rest;

import java.util.Map;
import org.ubipri.prisec.spi.text.Fields;

/** A site file was refused, since it lacks entries that it had before. */
public final class MissingEntriesException extends IllegalStateException {
    private final transient Map<?, ?> problem;

    MissingEntriesException(String detail, Map<?, ?> problem) {
        super(detail);
        this.problem = problem;
    }

    /** Its field {@code missing} lists them all. */
    public Fields problem() {
        return Fields.of(problem);
    }
}
