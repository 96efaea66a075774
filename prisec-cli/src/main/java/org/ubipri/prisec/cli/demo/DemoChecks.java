package org.ubipri.prisec.cli.demo;

/** Ends the demo with a failure when the running system does not do what the story says. */
final class DemoChecks {
    private DemoChecks() {}

    static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalStateException("the demo failed: " + otherwise);
        }
    }
}
