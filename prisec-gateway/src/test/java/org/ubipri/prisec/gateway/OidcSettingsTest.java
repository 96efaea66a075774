package org.ubipri.prisec.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.gateway.web.security.Scope;

class OidcSettingsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    issuer             | http://login.example.org         | only for a provider on loopback
                    issuer             | http://127.0.0.1.example.org     | only for a provider on loopback
                    issuer             | login.example.org                | expected the provider's issuer
                    issuer             | https://login.example.org/?a=b   | with no query
                    issuer             | ' '                              | add prisec.oidc.issuer
                    client-id          | ' '                              | add prisec.oidc.client-id
                    groups.admin       | ,                                | nobody could sign on
                    groups.enroll      | installers                       | did you mean prisec.oidc.groups.enrol?
                    session-minutes    | 0                                | prisec.oidc.session-minutes
                    client-secret-file | no-such-file                     | prisec.oidc.client-secret-file
                    ca                 | no-such-file                     | prisec.oidc.ca
                    request-scopes     | "openid"                         | expected words
                    """)
    void aWrongSettingIsNamed(String name, String value, String advice) {
        Map<String, String> given = new HashMap<>(Map.of(
                "prisec.data", "data",
                "prisec.oidc.issuer", "https://login.example.org",
                "prisec.oidc.client-id", "prisec",
                "prisec.oidc.groups.admin", "operators"));
        given.put("prisec.oidc." + name, value);

        assertThatThrownBy(() -> new Settings(SettingSources.of(given), new Origins()))
                .hasMessageContaining(advice);
    }

    @Test
    void aFileTakesListsAndAPastedDiscoveryAddress(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("own.yaml"), """
                prisec:
                  data: data
                  oidc:
                    issuer: https://login.example.org/realms/home/.well-known/openid-configuration
                    client-id: "0123"
                    session-minutes: 30
                    request-scopes: [profile, groups]
                    groups:
                      admin: ["cn=operators,dc=example", owners]
                      read: staff , front desk
                """);
        SettingSources sources = SettingSources.ofProcess(Map.of(), Map.of("spring.config.location", file.toString()));

        assertThat(new Settings(sources, new Origins()).oidc.orElseThrow())
                .extracting("issuer", "audience", "requestScopes", "groups")
                .containsExactly(
                        "https://login.example.org/realms/home",
                        "0123",
                        Set.of("openid", "profile", "groups"),
                        Map.of(
                                Scope.ADMIN, Set.of("cn=operators,dc=example", "owners"),
                                Scope.READ, Set.of("staff", "front desk")));
    }
}
