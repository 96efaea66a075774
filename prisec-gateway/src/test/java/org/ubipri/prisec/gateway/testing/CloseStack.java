package org.ubipri.prisec.gateway.testing;

import java.util.ArrayDeque;
import java.util.Deque;

/** What a test has opened, to be closed in the reverse order. It can be used again afterwards. */
public final class CloseStack {
    private final Deque<AutoCloseable> opened = new ArrayDeque<>();

    public <T extends AutoCloseable> T push(T resource) {
        opened.push(resource);
        return resource;
    }

    public void closeAll() throws Exception {
        while (!opened.isEmpty()) {
            opened.pop().close();
        }
    }
}
