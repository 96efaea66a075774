package org.ubipri.prisec.keys.internal.link;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.Function;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.keys.internal.link.CipherPool.MessageKey;
import org.ubipri.prisec.keys.internal.store.MemoryStore;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.store.Callback;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.text.Fields;

/** Two services share one store, and neither gets the other's notices. */
class EnvelopeVerifierTest {
    private static final String TOPIC = "home/node";

    private final MemoryStore memory = new MemoryStore();
    private int transactions;
    private final KeyService service = new KeyService(new Store() {
        @Override
        public <T> T transact(Function<Transaction, T> work) {
            transactions++;
            return memory.transact(work);
        }
    });
    private final KeyService replica = new KeyService(memory);
    private final DeviceSecrets node = replica.administer("test", site -> {
        site.putEnvironment(new Environment("home", EnvironmentType.PRIVATE));
        site.putChannel(Channel.read("all", Fields.parse("""
                {"environment": "home", "topic": "home/{writer}", "kind": "events", "write": "GUEST", "read": "GUEST"}
                """)));
        site.putDevice(new Device("node", DeviceProfile.builtIn("esp32"), null, null, null));
        site.levels().put("home", Presence.Subject.device("node"), AccessLevel.BASIC, null);
        return site.credentials().issue("node");
    });
    private long sequence;

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void forgeriesUnderAKeyCostOneFetchOfItAndThenNothing(boolean blocking) {
        byte[] envelope = seal(newKey(), TOPIC);
        byte[] forged = envelope.clone();
        forged[forged.length - 1] ^= 1;
        assertThat(verifies(blocking, "elsewhere", forged)).isFalse();
        transactions = 0;

        assertThat(verifies(blocking, TOPIC, forged)).isFalse();

        assertThat(transactions).isZero();
        assertThat(verifies(blocking, TOPIC, envelope)).isTrue();
        assertThat(transactions).isOne();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRememberedKeyThatAReplicaHasRetiredIsRefusedAndSoonCostsNothing(boolean blocking) {
        MessageKey key = newKey();
        assertThat(verifies(blocking, TOPIC, seal(key, TOPIC))).isTrue();
        replica.administer("test", site -> site.retireKey(key.id()));

        assertThat(verifies(blocking, TOPIC, seal(key, TOPIC))).isFalse();
        assertThat(verifies(blocking, TOPIC, seal(key, TOPIC))).isFalse();

        transactions = 0;
        assertThat(verifies(blocking, TOPIC, seal(key, TOPIC))).isFalse();
        assertThat(transactions).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anIdThatWasNamedTooEarlyWorksOnceAReplicaHasIssuedIt(boolean blocking) {
        MessageKey first = newKey();
        MessageKey guessed = new MessageKey(first.id() + 1, first.suite(), first.material(), first.proofKeys());
        assertThat(verifies(blocking, TOPIC, seal(guessed, TOPIC))).isFalse();

        MessageKey second = newKey();

        assertThat(second.id()).isEqualTo(guessed.id());
        assertThat(verifies(blocking, TOPIC, seal(second, TOPIC))).isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRightTagDoesNotCountOutsideTheKeysScope(boolean blocking) {
        assertThat(verifies(blocking, "home/lock", seal(newKey(), "home/lock"))).isFalse();
    }

    private boolean verifies(boolean blocking, String topic, byte[] envelope) {
        return blocking
                ? service.verifies(topic, envelope)
                : Callback.<Boolean>start(callback -> service.verifies(topic, envelope, callback))
                        .get();
    }

    private MessageKey newKey() {
        long id = memory.transact(Store.Transaction::nextKeyId);
        byte[] write = new LinkRequest.Write(TOPIC, 0, 255, Abilities.TAGS).encode();
        replica.answer(node.linkCipher().sealRequest(new RequestHeader(node.number(), 1, sequence++), write));
        return memory.transact(records -> MessageKey.of(records.key(id).orElseThrow(), records));
    }

    private byte[] seal(MessageKey key, String topic) {
        return new CipherPool().seal(key, MessageType.LIVE, sequence++, 0, topic, new byte[16]);
    }
}
