package org.ubipri.prisec.cli.serve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.cli.CommandRun;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.RawLink;
import org.ubipri.prisec.gateway.testing.TestGateway;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;

class AcceptCommandTest {
    @Test
    void anOlderCopyIsRefusedAndTheCommandInTheRefusalMakesItSafe() throws IOException {
        try (TestGateway gateway = TestGateway.start(Map.of("prisec.database", ""))) {
            gateway.put("environments/home", "{'type': 'PRIVATE'}");
            gateway.openChannel("states", "home", "home/{writer}", "state");
            String lamp = gateway.enrol("lamp", "esp32", "home", "GUEST");
            String stolen = gateway.enrol("stolen", "esp32", "home", "GUEST");
            gateway.enrol("visitor", "esp32", "home", "GUEST");
            gateway.post("devices/visitor/oscore", null);
            Answer token = gateway.post("tokens", "{'name': 'leaked', 'scopes': ['read']}");
            long oldKey = write(gateway, lamp, "home/lamp");
            Path file = gateway.directory().resolve("prisec.mv.db");
            gateway.stop();
            byte[] copy = Files.readAllBytes(file);
            gateway.restart();
            gateway.delete("devices/stolen/credentials");
            gateway.delete("tokens/" + token.text("id"));
            gateway.delete("environments/home/devices/visitor");
            long lostKey = write(gateway, lamp, "home/lamp");
            gateway.stop();
            Files.write(file, copy);

            String refusal = catchThrowable(gateway::restart).getMessage();
            assertThat(refusal).startsWith("the database is older").hasLineCount(1);
            CommandRun accepted = CommandRun.run(refusal.split("with: prisec ", 2)[1]);

            assertThat(accepted.status()).as(accepted.err()).isZero();
            assertThat(accepted.out())
                    .contains("1 keys retired", "the credentials of stolen", "leaked", "LEVEL_REMOVED visitor");
            assertThat(accepted.err()).contains("new OSCORE contexts: visitor");
            gateway.restart();
            assertThatThrownBy(() -> write(gateway, stolen, "home/stolen")).isInstanceOf(RawLink.TurnedAway.class);
            gateway.call("GET", "site", null, token.text("token")).expect(401);
            assertThat(gateway.get("keys/" + oldKey).text("state")).isEqualTo("RETIRED");
            assertThat(write(gateway, lamp, "home/lamp")).isGreaterThan(lostKey);
            assertThat(gateway.get("events?type=change").each("code"))
                    .contains("OLDER_DATABASE_ACCEPTED", "CHANGE_LOST", "CREDENTIALS_REVOKED", "TOKEN_REVOKED");
        }
    }

    @Test
    void aDeviceThatIsDeletedAgainLeavesItsTokensToo() throws IOException {
        try (TestGateway gateway = TestGateway.start(Map.of("prisec.database", ""))) {
            gateway.put("devices/sold", "{'profile': 'esp32'}");
            Answer token = gateway.post("tokens", "{'name': 'app', 'scopes': ['device:sold', 'read']}");
            Path file = gateway.directory().resolve("prisec.mv.db");
            gateway.stop();
            byte[] copy = Files.readAllBytes(file);
            gateway.restart();
            gateway.delete("devices/sold");
            gateway.stop();
            Files.write(file, copy);

            String refusal = catchThrowable(gateway::restart).getMessage();
            assertThat(CommandRun.run(refusal.split("with: prisec ", 2)[1]).out())
                    .contains("the device sold");
            gateway.restart();

            assertThat(gateway.get("tokens/" + token.text("id")).at("scopes")).isEqualTo(List.of("read"));
        }
    }

    private static long write(TestGateway gateway, String credentials, String topic) {
        try (RawLink link = new RawLink(gateway.coapUrl(), credentials)) {
            return ((LinkReply.Grant) link.ask(new LinkRequest.Write(topic, 0, 255, Abilities.TAGS))).keyId();
        }
    }
}
