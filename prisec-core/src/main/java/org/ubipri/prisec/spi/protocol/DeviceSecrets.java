package org.ubipri.prisec.spi.protocol;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.topics.Ids;
import org.ubipri.prisec.suite.Suite;

/** What is inside a credentials file. */
public record DeviceSecrets(
        String device, long number, Suite suite, KeyMaterial upKey, KeyMaterial downKey, String mqttPassword) {
    private static final int VERSION = 1;

    /** Unknown fields are let through, since a later gateway may add some. */
    public static DeviceSecrets read(Fields fields) {
        if (!fields.has("upKey") && fields.has("detail")) {
            throw new InvalidInputException(
                    "this is an error from the gateway, not credentials; read it and ask again");
        }
        if (fields.number("version", 1, Integer.MAX_VALUE) != VERSION) {
            throw new InvalidInputException("version", "a later release issued these credentials; upgrade this client");
        }
        Suite suite = fields.parsed("suite", Suite::parse);
        Function<String, KeyMaterial> key = hex -> KeyMaterial.parseHex(hex, suite.keyBits());
        return new DeviceSecrets(
                fields.parsed("device", Ids::check),
                fields.number("number", 0, Long.MAX_VALUE),
                suite,
                fields.parsed("upKey", key),
                fields.parsed("downKey", key),
                fields.text("mqttPassword"));
    }

    /** The credentials file, secrets and all. */
    public Map<String, Object> exposeAsDocument() {
        Map<String, Object> document = new LinkedHashMap<>();
        document.put("version", VERSION);
        document.put("device", device);
        document.put("number", number);
        document.put("suite", suite.toString());
        document.put("upKey", upKey.exposeHex());
        document.put("downKey", downKey.exposeHex());
        document.put("mqttPassword", mqttPassword);
        return document;
    }

    public LinkCipher linkCipher() {
        return new LinkCipher(suite, upKey, downKey);
    }

    @Override
    public String toString() {
        return "secrets of " + device;
    }
}
