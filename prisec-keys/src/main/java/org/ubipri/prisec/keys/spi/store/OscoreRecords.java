package org.ubipri.prisec.keys.spi.store;

import java.util.Optional;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.suite.Suite;

/** The OSCORE contexts that devices share with the gateway, at most one each. */
public interface OscoreRecords {
    /** Its number is the device's Sender ID, and is never given again. */
    record Context(String device, long number, Suite suite) {}

    record Keyed(Context context, KeyMaterial masterSecret, byte[] masterSalt) {
        public static Keyed random(String device, long number, Suite suite) {
            return new Keyed(
                    new Context(device, number, suite),
                    KeyMaterial.random(256),
                    KeyMaterial.random(64).exposeBytes());
        }
    }

    Optional<Context> of(String device);

    Optional<Keyed> numbered(long number);

    /** For a device that has none. Its window starts empty. */
    void add(Keyed keyed);

    void delete(Context context);

    /** The sequence numbers that it has used; empty once it is deleted. */
    Optional<SequenceWindow> window(Context context);

    void putWindow(Context context, SequenceWindow window);
}
