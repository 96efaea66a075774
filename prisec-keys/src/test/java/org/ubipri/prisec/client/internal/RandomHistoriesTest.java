package org.ubipri.prisec.client.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.ubipri.prisec.keys.internal.store.MemoryStore;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.store.Readership;
import org.ubipri.prisec.keys.spi.store.ReplayRecords;
import org.ubipri.prisec.keys.spi.store.Store;

class RandomHistoriesTest {
    private static final int STEPS = 400;

    /** Raise it with -Dtest.histories=N for a longer search. */
    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("test.histories", 40));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void nobodyLearnsWhatTheyMayNotAndNobodyMissesWhatTheyMay(long seed) {
        RandomHistory history = new RandomHistory(seed, new MemoryStore());

        history.run(STEPS);

        assertThat(history.opened).isPositive();
    }

    /** Each breaks one rule, by falsifying the one fact that it rests on. */
    enum Fault {
        A_LEAVING_READER_RETIRES_NOTHING("activeKeysHeldBy", any -> List.of(), "no former reader has the key"),
        A_BLOCKED_WRITER_KEEPS_ITS_KEYS("unrevokedKeysOf", any -> List.of(), "the writer"),
        A_RESTART_GOES_UNNOTICED("holdingRun", any -> Optional.empty(), "a command is obeyed once"),
        A_NEWCOMER_MAY_LOOK_BACK("readership", Fault::joinedAtTheStart, "since the key's creation"),
        A_STAY_NEVER_ENDS("presencesEndedBy", any -> List.of(), "the reader has the right"),
        A_NEW_LEVEL_KEEPS_THE_OLD_SUITE("activeKeysOf", any -> List.of(), "the key suits the writer's level"),
        A_REQUEST_IS_FORGOTTEN("replays", Fault::forgettingRuns, "a replayed request changes nothing"),
        A_TIMED_LEVEL_ENDS_THE_STANDING_ONE(
                "presencesEndedBy", Fault::withNothingBelow, "entitled readers get the message"),
        A_KEY_ID_IS_USED_TWICE("nextKeyId", id -> Math.min((Long) id, 20), "a key is new");

        final String question;
        final UnaryOperator<Object> falsify;
        final String caughtBy;

        Fault(String question, UnaryOperator<Object> falsify, String caughtBy) {
            this.question = question;
            this.falsify = falsify;
            this.caughtBy = caughtBy;
        }

        private static Object forgettingRuns(Object records) {
            return falsifying(ReplayRecords.class, records, "run", any -> Optional.empty());
        }

        private static Object withNothingBelow(Object ended) {
            return ((List<?>) ended)
                    .stream()
                            .map(Presence.class::cast)
                            .map(it -> new Presence(it.environment(), it.subject(), it.level(), it.endsAt()))
                            .toList();
        }

        private static Object joinedAtTheStart(Object found) {
            return ((Optional<?>) found)
                    .map(Readership.class::cast)
                    .map(it -> new Readership(it.channel(), it.device(), 0, it.listeningSince(), it.suites(), null));
        }
    }

    @ParameterizedTest
    @EnumSource(Fault.class)
    void aBrokenRuleIsCaught(Fault fault) {
        assertThatThrownBy(() -> seeds().forEach(seed -> new RandomHistory(seed, storeWith(fault)).run(STEPS)))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining(fault.caughtBy);
    }

    private static Store storeWith(Fault fault) {
        Store honest = new MemoryStore();
        return new Store() {
            @Override
            public <T> T transact(Function<Transaction, T> work) {
                return honest.transact(
                        records -> work.apply(falsifying(Transaction.class, records, fault.question, fault.falsify)));
            }
        };
    }

    private static <T> T falsifying(Class<T> type, Object honest, String question, UnaryOperator<Object> falsify) {
        return type.cast(
                Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    Object answer = method.invoke(honest, arguments);
                    return method.getName().equals(question) ? falsify.apply(answer) : answer;
                }));
    }
}
