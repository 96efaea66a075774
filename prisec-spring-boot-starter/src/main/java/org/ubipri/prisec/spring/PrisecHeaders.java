package org.ubipri.prisec.spring;

/** The headers that a {@link PrisecListener} can ask for. {@link org.ubipri.prisec.client.Message} explains each. */
public final class PrisecHeaders {
    /** A {@code String}. */
    public static final String TOPIC = "prisec_topic";

    /** A {@code String}: the id of the device that wrote the message. */
    public static final String WRITER = "prisec_writer";

    /** A {@code Boolean}. */
    public static final String WRITER_PROVEN = "prisec_writerProven";

    /** An {@code Instant}. It is absent unless the writer is proven. */
    public static final String SEALED_AT = "prisec_sealedAt";

    /** A {@link org.ubipri.prisec.suite.Suite}. */
    public static final String SUITE = "prisec_suite";

    /** A {@code Boolean}. */
    public static final String RETAINED = "prisec_retained";

    private PrisecHeaders() {}
}
