package org.ubipri.prisec.keys.spi.custody;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.ubipri.prisec.keys.internal.custody.DelegatedTransaction;
import org.ubipri.prisec.keys.internal.custody.OpeningKeys;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.keys.spi.store.Outcome;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.suite.Suite;

/**
 * Seals and opens for devices that cannot. No lease is involved: each call checks rights and keys in a transaction, so a
 * change of access counts from the next call. Thread-safe. Topics must have passed {@link TopicFilter#checkTopic}.
 */
public final class DelegatedSealing {
    public record Clear(String topic, byte[] payload, boolean retained) {}

    public record Sealed(byte[] envelope, Suite suite) {}

    public record Received(String topic, byte[] envelope) {}

    /** A {@code replay} has been opened for this device before, or is too far behind to tell. */
    public record Opened(byte[] payload, String writer, Suite suite, boolean retained, boolean replay) {}

    private final KeyService service;

    public DelegatedSealing(KeyService service) {
        this.service = service;
    }

    /** Counters rise in the order of the list. */
    public List<Outcome<Sealed>> seal(String actor, String device, List<Clear> messages) {
        return finish(service.inTurn(turn ->
                each(messages, service.sealing(DelegatedTransaction.as(device, turn.by(actor)), "SEAL")::prepare)));
    }

    /** It refuses commands, whose order it cannot hold to. */
    public List<Outcome<Opened>> open(String actor, String device, List<Received> messages) {
        List<Outcome<OpeningKeys.Checked>> checked = finish(service.inTurn(
                turn -> each(messages, new OpeningKeys(DelegatedTransaction.as(device, turn.by(actor)))::prepare)));
        // Only now, so that a forgery uses up no counter.
        return service.inTurn(turn -> each(checked, message -> message.get().record(turn, device)));
    }

    /** Has writers move to keys that the device may have. Throws {@link PrisecException} if it may read nothing there. */
    public void listen(String actor, String device, TopicFilter filter) {
        service.inTurn(turn -> Outcome.of(
                        () -> new OpeningKeys(DelegatedTransaction.as(device, turn.by(actor))).listen(filter)))
                .get();
    }

    private static <T> List<Outcome<T>> finish(List<Outcome<Supplier<T>>> prepared) {
        return each(prepared, work -> work.get().get());
    }

    private static <T, R> List<Outcome<R>> each(List<T> items, Function<T, R> work) {
        List<Outcome<R>> outcomes = new ArrayList<>();
        items.forEach(item -> outcomes.add(Outcome.of(() -> work.apply(item))));
        return outcomes;
    }
}
