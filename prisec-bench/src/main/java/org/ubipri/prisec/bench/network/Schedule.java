package org.ubipri.prisec.bench.network;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Has contenders take turns, so that whatever else slows the machine slows them all. */
record Schedule(int warmups, int rounds, Duration lap) {
    /** For a gateway, whose compiler has much more code to get through than a client's. */
    Schedule withLongerWarmup() {
        return new Schedule(3 * warmups, rounds, lap);
    }

    /** Runs the rounds that do not count, and no others. */
    void warmUp(List<MqttClientUnderTest> contenders) throws Exception {
        for (int round = 0; round < warmups; round++) {
            for (MqttClientUnderTest contender : contenders) {
                contender.run(lap, false);
            }
        }
    }

    /** For many contenders. */
    Schedule withShorterLaps() {
        return new Schedule(warmups, rounds, lap.dividedBy(3));
    }

    void run(List<MqttClientUnderTest> contenders) throws Exception {
        List<MqttClientUnderTest> order = new ArrayList<>(contenders);
        warmUp(contenders);
        for (int round = 0; round < rounds; round++) {
            for (MqttClientUnderTest contender : order) {
                contender.run(lap, true);
            }
            Collections.reverse(order);
        }
        contenders.forEach(System.err::println);
    }
}
