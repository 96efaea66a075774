package org.ubipri.prisec.gateway.tokens;

import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.files.InputFiles;
import org.ubipri.prisec.gateway.files.PrivateFiles;
import org.ubipri.prisec.gateway.storage.DataDirectory;

/**
 * The token with the scope admin that a gateway starts with. It is not in the database, so it works whatever has been revoked.
 *
 * @param origin where the operator finds it
 */
public record FirstToken(String secret, String origin) {
    private static final Logger LOG = LoggerFactory.getLogger(FirstToken.class);
    private static final int SHORT = 16;

    public FirstToken {
        if (!secret.matches("[!-~]+")) {
            throw new InvalidInputException(
                    origin,
                    "a token is one word of ASCII letters, digits and signs; correct it, or remove it to have one made");
        }
        if (secret.length() < SHORT) {
            LOG.warn("The token in {} is short enough to guess; use {} random characters or more", origin, SHORT);
        }
    }

    /** Makes it if it is missing. */
    public static FirstToken keptIn(DataDirectory data) {
        Path file = data.file("admin-token");
        if (!Files.exists(file)) {
            PrivateFiles.writeSecret(file, Token.newSecret());
        }
        PrivateFiles.warnIfExposed(file);
        return new FirstToken(InputFiles.readSecret(file, "first token"), file.toString());
    }

    @Override
    public String toString() {
        return "the token in " + origin;
    }
}
