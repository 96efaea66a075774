package org.ubipri.prisec.mqtt.spi.connection;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DropDetectorTest {
    private final List<OptionalLong> reports = new ArrayList<>();
    private final Deque<Runnable> timers = new ArrayDeque<>();
    private final Deque<Runnable> pings = new ArrayDeque<>();
    private final Deque<Runnable> unacknowledged = new ArrayDeque<>();
    private final DropDetector detector = new DropDetector(reports::add, timers::add);
    private int spare;
    private DropDetector.Deliveries deliveries = connect(false);

    /** The steps are those of {@link #play}. The reports are counts, or {@code ?} for one without a count. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a drop, and nothing after it    | 1-20 221 ack pong                                            | 200
            a wrap                          | 65500-65535 1-2 10 13 ack pong pong                          | 7 2
            a drop across the wrap          | 65500-65530 5 ack pong                                       | 9
            a whole lap                     | 1-65535 1-65535 1-20 31 ack pong                             | 10
            too few ids to judge by         | 1-5 10 ack pong                                              |
            one overtakes the queue         | 1-175 4099 ack 176-4098 pong 4100 ack pong                   |
            and detection goes on           | 1-175 4099 176-4098 4100 ack pong 4108 ack pong              | 7
            several overtake, and it stalls | 1-100 3091 101-119 3123-3131 pong timer pong ack 120-3090 pong 3092-3122 3132 ack pong |
            the queue comes bit by bit      | 1-20 61 ack 21-40 pong ack 41-60 pong ack pong               |
            a long queue is overtaken       | 1-20 30000 21-29999 30001 ack pong 30003 ack pong            | 1
            overtaken before the run        | 1-3 50 4-49 51 ack pong 55 ack pong                          | 3
            some are late and some dropped  | 1-20 1221 ack 21-1020 pong ack pong                          | 200
            drops that never stop           | 1-20 31 ack 42 pong 53 ack 64 pong                           | 10 10
            ids are reused                  | 1-50 1-2 7 3 40 ack pong 1-20 31 ack pong                    |
            ids in use are passed over      | 1-50 61 1-20 ack pong close                                  |
            each delivery uses two ids      | spare 1 3 5 7 9 11 13 15 17 19 21 23 25 27 29 31 33 41 35 37 39 ack pong 43 49 ack pong pong | 4
            the queue follows a cut         | 1-20 61 resume d15-20 d61 pong ack 21-60 pong ack pong       |
            a drop is checked after a cut   | 1-20 61 ack resume pong                                      | 40
            holes in what is sent again     | 1-60 resume d1-20 d30 d35 61 ack pong 65 ack pong            | 3
            holes that a new process finds  | resume d1-20 d30 61 ack pong pong 65 ack pong                | ? ? 3
            a new process gets late ids     | resume d3091 d101-120 121-3090 3092 ack pong 3095 ack pong   | 2
            the broker counts from 1 again  | 40000-40020 resume d1-5 6-30 ack pong                        |
            it does so during a check       | 1-20 61 resume 1-5 ack pong                                  | ?
            the session is gone             | 1-20 61 clean 1-5 ack pong                                   |
            closed during a check           | 1-20 61 close ack pong                                       | ?
            """)
    void reportsOnlyTheIdsThatFailToFollow(String name, String steps, String expected) {
        play(steps);

        assertThat(reports.stream().map(count -> count.isPresent() ? "" + count.getAsLong() : "?"))
                .containsExactly(expected == null ? new String[0] : expected.split(" "));
    }

    @Test
    void aMessageThatIsNeverAcknowledgedOnlyDelaysTheReport() {
        play("1-20 31");
        unacknowledged.remove();
        play("ack pong");
        assertThat(reports).isEmpty();

        play("timer pong");
        assertThat(reports).containsExactly(OptionalLong.of(10));
    }

    /** A step is a range of ids, with {@code d} before it if they are redelivered, or one of the words below. */
    private void play(String steps) {
        for (String step : steps.split(" +")) {
            switch (step) {
                case "ack" -> runAll(unacknowledged);
                case "pong" -> runAll(pings);
                case "timer" -> runAll(timers);
                case "resume", "clean" -> deliveries = connect(step.equals("resume"));
                case "spare" -> spare = 1;
                case "close" -> detector.close();
                default -> deliver(step.replace("d", "").split("-"), step.startsWith("d"));
            }
        }
    }

    private void deliver(String[] range, boolean redelivered) {
        for (int id = Integer.parseInt(range[0]); id <= Integer.parseInt(range[range.length - 1]); id++) {
            unacknowledged.add(deliveries.add(id, redelivered, () -> {}));
        }
    }

    private DropDetector.Deliveries connect(boolean resumed) {
        unacknowledged.clear();
        pings.clear();
        return detector.connected(resumed, pings::add, () -> spare);
    }

    /** Leaves out the tasks that these add. */
    private static void runAll(Deque<Runnable> tasks) {
        for (int left = tasks.size(); left > 0; left--) {
            tasks.remove().run();
        }
    }
}
