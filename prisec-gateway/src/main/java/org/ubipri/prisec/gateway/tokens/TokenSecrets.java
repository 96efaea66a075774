package org.ubipri.prisec.gateway.tokens;

import java.util.regex.Pattern;
import org.ubipri.prisec.spi.crypto.KeyMaterial;

/** The form of the tokens that the gateway generates. The prefix lets a scanner for leaked secrets recognise them. */
final class TokenSecrets {
    private static final Pattern GENERATED = Pattern.compile("prisec_[0-9a-f]{64}");

    private TokenSecrets() {}

    static String generate() {
        return "prisec_" + KeyMaterial.random(256).exposeHex();
    }

    static boolean looksGenerated(String token) {
        return GENERATED.matcher(token).matches();
    }
}
