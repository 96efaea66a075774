package org.ubipri.prisec.cli.rest;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.files.PemFiles;
import picocli.CommandLine.Option;

/** Names the gateway that a command administers. The token is not an option, since other users can list command lines. */
final class GatewayOption {
    @Option(
            names = "--url",
            required = true,
            paramLabel = "URL",
            description = "The gateway's REST address, such as http://127.0.0.1:8080. The token is PRISEC_TOKEN.")
    private String url;

    @Option(names = "--ca", paramLabel = "FILE", description = "For https://: the CA that signed its certificate.")
    private @Nullable Path authorities;

    RemoteGateway gateway() {
        String token = System.getenv("PRISEC_TOKEN");
        if (token == null || token.isBlank()) {
            throw new InvalidInputException(
                    "PRISEC_TOKEN is not set; set it to a token, such as the one in the gateway's DIR/admin-token");
        }
        return new RemoteGateway(url, token, PemFiles.client(authorities, null, null));
    }
}
