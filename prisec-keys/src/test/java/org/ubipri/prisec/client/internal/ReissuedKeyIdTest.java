package org.ubipri.prisec.client.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.access.AccessLevel.BASIC;

import java.lang.reflect.Proxy;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.internal.Simulation.Sent;
import org.ubipri.prisec.keys.internal.store.MemoryStore;
import org.ubipri.prisec.keys.spi.link.DeviceLimits;
import org.ubipri.prisec.keys.spi.store.Store;

/** The database goes back to before its first key, and so issues each id again, while the clients run on. */
class ReissuedKeyIdTest {
    private final ForgetfulStore store = new ForgetfulStore();
    private final Simulation home = new Simulation(store, DeviceLimits.DEFAULT);
    private Peer writer;
    private Peer reader;

    private static final class ForgetfulStore implements Store {
        private final MemoryStore records = new MemoryStore();
        private long nextKeyId = 1;

        @Override
        public <T> T transact(Function<Transaction, T> work) {
            return records.transact(real -> work.apply((Transaction) Proxy.newProxyInstance(
                    getClass().getClassLoader(), new Class<?>[] {Transaction.class}, (proxy, method, arguments) -> {
                        if (method.getName().equals("addKey")) {
                            nextKeyId++;
                        }
                        return method.getName().matches("(next|take)KeyId")
                                ? nextKeyId
                                : method.invoke(real, arguments);
                    })));
        }

        void forgetKeys() {
            records.transact(real -> {
                while (nextKeyId > 1) {
                    real.deleteKey(--nextKeyId);
                }
                return real;
            });
        }
    }

    @BeforeEach
    void furnish() {
        home.channel("a", "a/#", "events", "");
        home.channel("b", "b/#", "events", "");
        writer = home.enter("writer", BASIC);
        reader = home.enter("reader", BASIC).listening("#");
        writer.send("a/x", "old 0");
        writer.send("a/x", "old 1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aReaderOpensWhatIsUnderTheNewKeyFromItsFirstCounterAndOnlyOnce(boolean reconnects) {
        goBack();
        if (reconnects) {
            reader.session.onReconnect();
        }
        writer = home.restart(writer);
        writer.send("a/x", "new 0");
        writer.send("a/x", "new 1");
        home.wire.forEach(home::inject);

        assertThat(home.wire).extracting(Sent::keyId).containsOnly(1L);
        assertThat(reader.texts()).containsExactly("old 0", "old 1", "new 0", "new 1");
        assertThat(reader.reasons())
                .containsExactly(Reason.BAD_PROOF, Reason.BAD_PROOF, Reason.DUPLICATE, Reason.DUPLICATE);
    }

    @Test
    void aWriterDropsAKeyWhoseIdItIsGrantedForAnotherScope() {
        goBack();
        writer.send("b/x", "new b");
        writer.send("a/x", "new a");

        assertThat(reader.texts()).containsExactly("old 0", "old 1", "new b", "new a");
    }

    @Test
    void aWriterDropsAKeyWhoseIdWentToAnotherOfItsDevicesProcesses() {
        goBack();
        home.start("writer").send("a/x", "twin");
        writer.session.onReconnect();
        writer.send("a/x", "new");

        assertThat(reader.texts()).containsExactly("old 0", "old 1", "twin", "new");
    }

    @Test
    void forgedMessagesCostOneRequestASecondAndOpenNoWindow() {
        Sent real = home.last();
        byte[] forged = real.frame().clone();
        forged[forged.length - 1] ^= 1;
        home.requests.clear();

        for (int i = 0; i < 500; i++) {
            home.broadcast(new Sent(real.topic(), forged));
            home.pass(10);
        }
        home.inject(real);

        assertThat(home.requests).hasSizeBetween(1, 6);
        assertThat(reader.reasons()).hasSize(501).endsWith(Reason.BAD_PROOF, Reason.DUPLICATE);
    }

    private void goBack() {
        store.forgetKeys();
        home.restartGateway();
    }
}
