package org.ubipri.prisec.client;

import org.ubipri.prisec.spi.ModuleApi;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;

/**
 * Gives PRISEC's transports the secrets inside {@link Credentials}, which applications have no need to see.
 *
 * @hidden
 */
@ModuleApi
@SuppressWarnings("InvalidBlockTag") // Javadoc has known @hidden since Java 9
public final class CredentialSecrets {
    private CredentialSecrets() {}

    public static DeviceSecrets of(Credentials credentials) {
        return credentials.secrets();
    }
}
