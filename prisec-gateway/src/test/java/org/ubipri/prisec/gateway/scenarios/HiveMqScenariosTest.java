package org.ubipri.prisec.gateway.scenarios;

import java.util.Map;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.ubipri.prisec.gateway.testing.BrokerProcess;
import org.ubipri.prisec.gateway.testing.HiveMq;
import org.ubipri.prisec.gateway.testing.TestGateway;
import org.ubipri.prisec.mqtt.MqttOptions;

@EnabledIfSystemProperty(named = HiveMq.JARS, matches = ".+", disabledReason = ".ci/hivemq runs it")
class HiveMqScenariosTest {
    @Nested
    class OnMqtt3 extends OutsideScenarios {
        @Override
        TestGateway startGateway() {
            return startOn(this, "3.1.1");
        }
    }

    @Nested
    class OnMqtt5 extends OutsideScenarios {
        @Override
        TestGateway startGateway() {
            options = MqttOptions.defaults().withMqtt5();
            return startOn(this, "5");
        }
    }

    private static TestGateway startOn(OutsideScenarios scenarios, String version) {
        BrokerProcess hive = HiveMq.start();
        scenarios.broker = hive;
        return TestGateway.start(Map.of("prisec.broker", hive.url(), "prisec.broker-mqtt-version", version));
    }
}
