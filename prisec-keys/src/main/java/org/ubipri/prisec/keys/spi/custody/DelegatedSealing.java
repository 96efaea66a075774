package org.ubipri.prisec.keys.spi.custody;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.keys.internal.custody.DelegatedTransaction;
import org.ubipri.prisec.keys.internal.custody.GatewayWriteKeys;
import org.ubipri.prisec.keys.internal.custody.OpeningKeys;
import org.ubipri.prisec.keys.internal.custody.SealingKeys;
import org.ubipri.prisec.keys.internal.lifecycle.KeyTransaction;
import org.ubipri.prisec.keys.internal.lifecycle.TransactionRunner;
import org.ubipri.prisec.keys.internal.link.CipherPool;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.Outcome;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.suite.Suite;

/**
 * Seals and opens for devices that cannot. No lease is involved: each call checks rights and keys in a transaction, so a
 * change of access counts from the next call. Thread-safe. Topics must have passed {@link TopicFilter#checkTopic}.
 */
public final class DelegatedSealing {
    public record Clear(String topic, byte[] payload, MessageType type) {}

    public record Sealed(byte[] envelope, Suite suite) {}

    public record Received(String topic, byte[] envelope) {}

    /** A {@code replay} has been opened for this device before, or is too far behind to tell. Only a message whose writer is proven has a {@code sealedAt}. */
    public record Opened(
            byte[] payload,
            String writer,
            Suite suite,
            boolean retained,
            boolean replay,
            @Nullable Instant sealedAt) {}

    private final TransactionRunner transactions;
    private final GatewayWriteKeys writeKeys;
    private final CipherPool ciphers;

    public DelegatedSealing(TransactionRunner transactions, GatewayWriteKeys writeKeys, CipherPool ciphers) {
        this.transactions = transactions;
        this.writeKeys = writeKeys;
        this.ciphers = ciphers;
    }

    /** Counters rise in the order of the list. */
    public List<Outcome<Sealed>> seal(String actor, String device, List<Clear> messages) {
        List<Outcome<SealingKeys.Prepared>> prepared = transactions.run(tx -> {
            SealingKeys keys = new SealingKeys(DelegatedTransaction.as(device, tx.by(actor)), writeKeys, "SEAL");
            return each(messages, message -> keys.prepare(message.topic(), message.payload(), message.type()));
        });
        return each(
                prepared,
                item -> new Sealed(item.get().envelope().get(), item.get().suite()));
    }

    /** It refuses commands, whose order it cannot hold to. */
    public List<Outcome<Opened>> open(String actor, String device, List<Received> messages) {
        List<Outcome<Supplier<OpeningKeys.Checked>>> prepared = transactions.run(tx -> {
            OpeningKeys keys = openingKeys(tx, actor, device);
            return each(messages, message -> keys.prepare(message.topic(), message.envelope()));
        });
        List<Outcome<OpeningKeys.Checked>> checked =
                each(prepared, item -> item.get().get());
        // Only now, so that a forgery uses up no counter.
        return transactions.run(tx -> each(checked, item -> {
            OpeningKeys.Checked message = item.get();
            Key key = message.key();
            boolean replay = message.markOpened(tx, device);
            return new Opened(
                    message.payload(),
                    key.writer(),
                    key.suite(),
                    message.envelope().retained(),
                    replay,
                    key.proof().isProven()
                            ? Instant.ofEpochSecond(
                                    key.createdAt() / 1000 + message.envelope().seconds())
                            : null);
        }));
    }

    /** Has writers move to keys that the device may have. Throws {@link PrisecException} if it may read nothing there. */
    public void listen(String actor, String device, TopicFilter filter) {
        transactions
                .run(tx -> Outcome.of(() -> openingKeys(tx, actor, device).listen(filter)))
                .get();
    }

    private OpeningKeys openingKeys(KeyTransaction tx, String actor, String device) {
        return new OpeningKeys(DelegatedTransaction.as(device, tx.by(actor)), ciphers);
    }

    private static <T, R> List<Outcome<R>> each(List<T> items, Function<T, R> work) {
        List<Outcome<R>> outcomes = new ArrayList<>();
        items.forEach(item -> outcomes.add(Outcome.of(() -> work.apply(item))));
        return outcomes;
    }
}
