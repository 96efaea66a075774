package org.ubipri.prisec.client;

import java.time.Instant;
import java.util.Optional;
import org.ubipri.prisec.suite.Suite;

/** A message whose tag has been checked. PRISEC alone implements this interface. */
public interface Message {
    String topic();

    /** The device that the key was made for. Unless {@link #writerProven}, any reader could have sealed under it too. */
    String writer();

    /**
     * Whether no other reader can have sealed it in the writer's name. It is false only on a channel whose {@code
     * proveWriter} is false.
     */
    boolean writerProven();

    /**
     * When it was sealed, by the gateway's calendar and to within a few seconds. A will is sealed long before it is sent.
     * It is empty unless {@link #writerProven}.
     */
    Optional<Instant> sealedAt();

    Suite suite();

    /** Whether it is a retained value or a will, which can be old and can arrive more than once. */
    boolean retained();

    byte[] payload();
}
