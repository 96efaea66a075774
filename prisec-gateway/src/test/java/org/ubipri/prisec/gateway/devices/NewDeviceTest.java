package org.ubipri.prisec.gateway.devices;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.OnGateway;

class NewDeviceTest extends OnGateway {
    @Test
    void refusedCredentialsLeaveNoDevice() {
        String token = token("enrol");
        put("policy", "{'deny': ['ACORN-128']}");
        String device = "{\"id\": \"bell\", \"profile\": \"esp32\", \"suites\": [\"ACORN-128\"]}";

        call("POST", "devices", device, token).expect(422);
        call("GET", "devices/bell", null).expect(404);

        Answer created = call("POST", "devices?format=both", device.replace("ACORN-128", "AES-128-GCM"), token);
        assertThat(created.expect(201).text("cHeader")).contains(created.text("mqttPassword"));
        call("POST", "devices/bell/credentials", null, token).expect(403);
    }

    @Test
    void takesOverNoDeviceAndNamesOnlyAllowedOwners() {
        enrol("lock", "esp32");
        String before = get("devices/lock/credentials").body();

        call("POST", "devices", "{'id': 'lock', 'profile': 'esp32'}").expect(412);
        call("POST", "devices", "{'id': 'lock', 'profile': 'wemos-d1'}").expect(412);
        call("POST", "devices", "{\"id\": \"new\", \"profile\": \"esp32\", \"owner\": \"ana\"}", token("enrol"))
                .expect(403);

        assertThat(get("devices/lock/credentials").body()).isEqualTo(before);
        assertThat(get("devices/lock").text("profile")).isEqualTo("esp32");
    }
}
