package org.example.hub;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.test.AutoConfigurePrisecGateway;
import org.ubipri.prisec.test.InProcessGateway;

@SpringBootTest
@AutoConfigurePrisecGateway(site = "file:../site.yaml", device = "hub")
class VentilationTest {
    @Autowired
    InProcessGateway gateway;

    @Test
    void opensTheWindowOfAWarmRoom() throws Exception {
        CompletableFuture<Message> command = new CompletableFuture<>();
        gateway.connect("lock").subscribe("home/lock/commands", command::complete);

        gateway.connect("thermometer").publish("home/thermometer/temperature", "28.5".getBytes(UTF_8));

        assertThat(command.get(30, SECONDS).payload()).asString(UTF_8).contains("open", "thermometer");
    }
}
