package org.ubipri.prisec.gateway.storage.masterkey;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.files.InputFiles;
import org.ubipri.prisec.gateway.files.PrivateFiles;
import org.ubipri.prisec.gateway.files.Shell;
import org.ubipri.prisec.gateway.storage.DataDirectory;
import org.ubipri.prisec.gateway.storage.Ownership;
import org.ubipri.prisec.gateway.storage.StoreException;
import org.ubipri.prisec.spi.ModuleApi;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.text.Fields;

/** A master key in a file. Whatever is wrong with it is told before anything is changed. */
@ModuleApi
public record MasterKeyFile(Path path) implements MasterKeySource {
    @Override
    public MasterKey read(Optional<byte[]> checkValue) {
        return read(path, checkValue);
    }

    /** One that the operator has named. It is never made, since a typo in its path would then go unnoticed. */
    public static MasterKey read(Path file, Optional<byte[]> checkValue) {
        if (!Files.exists(file)) {
            throw new StoreException("the master key " + file + " is missing; "
                    + (checkValue.isPresent()
                            ? "the stored keys cannot be read without it, so put it back or name it with --master-key"
                                    + " or --master-key-command"
                            : "make it with 'openssl rand -hex 32', or leave --master-key out"));
        }
        PrivateFiles.warnIfExposed(file);
        String hex = InputFiles.readSecret(file, "master key");
        MasterKey key =
                new MasterKey(Fields.at("the master key " + file, () -> KeyMaterial.parseHex(hex, MasterKey.BITS)));
        if (checkValue.isPresent() && !key.matches(checkValue.get())) {
            throw new StoreException("the master key " + file
                    + " is not the one that the stored keys are wrapped under; name the right one with --master-key");
        }
        return key;
    }

    @Override
    public Optional<Path> file() {
        return Optional.of(path);
    }

    @Override
    public String asOption() {
        return "--master-key " + Shell.quote(path.toAbsolutePath().toString());
    }

    @Override
    public String name() {
        return path.toString();
    }

    public static void copy(Path from, Path to) {
        if (!Files.exists(to)) {
            PrivateFiles.writeSecret(to, InputFiles.readSecret(from, "master key"));
        }
    }

    /** The key that is to follow the present one. It gets the owner of {@code ownedAlike}. */
    public static MasterKey makeSuccessor(Path file, Path ownedAlike) {
        PrivateFiles.replace(file, draft -> {
            Files.writeString(draft, KeyMaterial.random(MasterKey.BITS).exposeHex() + "\n");
            if (Files.isRegularFile(ownedAlike)) {
                Ownership.of(ownedAlike).giveTo(draft);
            }
        });
        return read(file, Optional.empty());
    }

    /** The one that is named, or else the one in the data directory, which is made for a new database. */
    public static MasterKey of(DataDirectory data, @Nullable MasterKeySource named, Optional<byte[]> checkValue) {
        if (named != null) {
            return named.read(checkValue);
        }
        Path file = data.file(DataDirectory.MASTER_KEY);
        if (checkValue.isEmpty() && !Files.exists(file)) {
            PrivateFiles.writeSecret(file, KeyMaterial.random(MasterKey.BITS).exposeHex());
        }
        return read(file, checkValue);
    }
}
