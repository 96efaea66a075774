package org.ubipri.prisec.shared;

import static java.util.Objects.requireNonNull;

import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.selection.Selection;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.suite.Strength;
import org.ubipri.prisec.suite.Suite;

/**
 * 32 random bytes that let their holders seal for each other. Nothing can revoke them, and any holder can pose as any
 * other. Immutable, and never prints.
 */
public final class SharedSecret {
    private static final int BITS = 256;

    private final KeyMaterial secret;

    private SharedSecret(KeyMaterial secret) {
        this.secret = secret;
    }

    /** A new secret from the platform's secure random source. */
    public static SharedSecret generate() {
        return new SharedSecret(KeyMaterial.random(BITS));
    }

    /**
     * Reads 64 hex digits, as {@link #exposeHex} or {@code openssl rand -hex 32} gives them. A password will not do.
     *
     * @throws InvalidInputException if the text is anything else; the message never quotes it
     */
    public static SharedSecret parse(String hex) {
        return new SharedSecret(Fields.at("shared secret", () -> KeyMaterial.parseHex(hex, BITS)));
    }

    /** A sealer in the suite that was chosen. Each has a key of its own, so keep one and do not make one per message. */
    public Sealer sealer(Selection choice) {
        return sealer(choice.suite());
    }

    /** As {@link #sealer(Selection)}, in a suite that you name. */
    public Sealer sealer(Suite suite) {
        return new Sealer(secret, requireNonNull(suite));
    }

    /**
     * An opener for any suite that is strong enough. It knows a replay only of what it has opened itself, so keep one.
     *
     * @param minimum such as {@code Policy.defaults().minimum(level, environmentType)}
     */
    public Opener opener(Strength minimum) {
        return new Opener(secret, requireNonNull(minimum));
    }

    /** The secret itself, to be stored or handed to the other side. */
    public String exposeHex() {
        return secret.exposeHex();
    }

    @Override
    public String toString() {
        return "a shared secret";
    }
}
