package org.ubipri.prisec.spring.internal.client;

import java.util.function.Consumer;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.client.Delivery;

/** A message that never left, because there was no connection. */
record FailedDelivery(PrisecException failure) implements Delivery {
    @Override
    public void await() {
        throw failure;
    }

    @Override
    public void whenDone(Runnable delivered, Consumer<PrisecException> failed) {
        failed.accept(failure);
    }
}
