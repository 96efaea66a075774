package org.ubipri.prisec.client;

import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Text;

/** A device's identity and long-term keys, as the gateway issued them. They never print. */
public final class Credentials {

    private final DeviceSecrets secrets;

    private Credentials(DeviceSecrets secrets) {
        this.secrets = secrets;
    }

    /**
     * Reads what {@code POST /api/v1/devices/ID/credentials} returned.
     *
     * @throws InvalidInputException naming the field at fault, and never quoting a secret
     */
    public static Credentials parse(String json) {
        return new Credentials(DeviceSecrets.read(Fields.parse(json)));
    }

    /**
     * As {@link #parse}, from the bytes of a file in UTF-8, or in UTF-16 as Windows PowerShell saves it.
     *
     * @throws InvalidInputException naming the line or field at fault, and never quoting a secret
     */
    public static Credentials read(byte[] file) {
        return parse(Text.decode(file));
    }

    /** The device's id. */
    public String device() {
        return secrets.device();
    }

    DeviceSecrets secrets() {
        return secrets;
    }

    @Override
    public String toString() {
        return "credentials of " + device();
    }
}
