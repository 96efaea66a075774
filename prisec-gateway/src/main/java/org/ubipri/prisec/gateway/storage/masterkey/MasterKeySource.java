package org.ubipri.prisec.gateway.storage.masterkey;

import java.nio.file.Path;
import java.util.Optional;
import org.ubipri.prisec.spi.ModuleApi;

/** Where the operator has said that a master key is. Reading it never makes one. */
@ModuleApi
public interface MasterKeySource {
    /** Throws unless the key fits {@code checkValue}, which is empty for a key that wraps nothing yet. */
    MasterKey read(Optional<byte[]> checkValue);

    /** Empty for a key that is not on disk. */
    Optional<Path> file();

    /** The option that names it in a suggested command, ready for a shell. */
    String asOption();

    /** What messages call the key. */
    String name();
}
