package org.ubipri.prisec.spring.internal.listener;

import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.context.ApplicationEventPublisher;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.Rejection;
import org.ubipri.prisec.client.spi.MessageValidity;
import org.ubipri.prisec.spring.PrisecListener;
import org.ubipri.prisec.spring.internal.Measurements;
import org.ubipri.prisec.spring.internal.RejectionPublisher;

/**
 * The handler of every filter. It calls all the listeners that a message is for, because a retained value or a session's
 * backlog arrives with the first subscription, before an overlapping filter has its own.
 */
final class ListenerDispatcher implements Consumer<Message> {
    private static final Log LOG = LogFactory.getLog(PrisecListener.class);

    private final List<ListenerMethod> listeners;
    private final DeliveryGate gate;
    private final ApplicationEventPublisher events;
    private final Measurements measurements;
    private final RejectionPublisher rejections;

    /** The client passes one message to the handler of each matching filter in turn. */
    private WeakReference<Message> last = new WeakReference<>(null);

    ListenerDispatcher(
            List<ListenerMethod> listeners,
            DeliveryGate gate,
            ApplicationEventPublisher events,
            Measurements measurements) {
        this.listeners = listeners;
        this.gate = gate;
        this.events = events;
        this.measurements = measurements;
        this.rejections = new RejectionPublisher(events, measurements);
    }

    @Override
    public void accept(Message message) {
        if (last.refersTo(message)) {
            return;
        }
        last = new WeakReference<>(message);
        boolean delayed = gate.enter();
        boolean threw;
        try {
            threw = callAll(message, delayed);
        } finally {
            gate.leave();
        }
        if (threw) {
            // A shutdown may have taken away what the listener needed, and then the message is left for the next run.
            gate.awaitOpen();
        }
    }

    /** Returns whether any listener threw. */
    private boolean callAll(Message message, boolean delayed) {
        boolean mayBeOutdated = delayed;
        boolean threw = false;
        for (ListenerMethod listener : listeners) {
            if (listener.takes(message.topic())) {
                if (mayBeOutdated && rejectIfOutdated(message)) {
                    break;
                }
                threw |= call(listener, message).filter(FailedCall::converted).isPresent();
                mayBeOutdated = true;
            }
        }
        return threw;
    }

    /** While a message waited, its key may have been revoked, or its command may have expired. */
    private boolean rejectIfOutdated(Message message) {
        Optional<Rejection> rejection = MessageValidity.rejectionOf(message);
        rejection.ifPresent(rejections);
        return rejection.isPresent();
    }

    private Optional<FailedCall> call(ListenerMethod listener, Message message) {
        long start = System.nanoTime();
        Optional<FailedCall> failure = listener.call(message);
        // An interrupt that one listener leaves behind would fail the next one's calls.
        Thread.interrupted();
        String outcome = failure.map(FailedCall::outcome).orElse(Measurements.SUCCESS);
        measurements.handled(listener.name, outcome, System.nanoTime() - start);
        failure.ifPresent(this::report);
        return failure;
    }

    private void report(FailedCall failure) {
        LOG.warn(failure.withStackTrace());
        try {
            events.publishEvent(failure);
        } catch (RuntimeException e) {
            LOG.warn(new FailedCall("an event listener", failure.message(), e, true).withStackTrace());
        }
    }
}
