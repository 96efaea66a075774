package org.ubipri.prisec.android;

import static java.nio.charset.StandardCharsets.UTF_8;

import android.content.Context;
import android.security.keystore.KeyGenParameterSpec;
import android.security.keystore.KeyProperties;
import android.util.AtomicFile;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.KeyStore;
import java.util.Optional;
import java.util.function.Supplier;
import javax.crypto.Cipher;
import javax.crypto.KeyGenerator;
import javax.crypto.spec.GCMParameterSpec;
import org.ubipri.prisec.client.Credentials;

/** Keeps the credentials in a file that no backup includes, encrypted under a key in the Android Keystore. */
final class CredentialStore {
    private static final String KEYSTORE = "AndroidKeyStore";
    private static final String ALIAS = "prisec-credentials";
    private static final String AES_GCM = "AES/GCM/NoPadding";
    private static final int NONCE_BYTES = 12;
    private static final int TAG_BITS = 128;

    private final AtomicFile file;

    CredentialStore(Context context) {
        file = new AtomicFile(new File(context.getNoBackupFilesDir(), "credentials"));
    }

    /** Calls {@code enrolment} only when the key and the file are ready, because its code works only once. */
    Credentials save(Supplier<String> enrolment) throws GeneralSecurityException, IOException {
        Key key = key();
        FileOutputStream out = file.startWrite();
        try {
            String json = enrolment.get();
            Cipher cipher = Cipher.getInstance(AES_GCM);
            cipher.init(Cipher.ENCRYPT_MODE, key);
            out.write(cipher.getIV());
            out.write(cipher.doFinal(json.getBytes(UTF_8)));
            file.finishWrite(out);
            return Credentials.parse(json);
        } catch (GeneralSecurityException | IOException | RuntimeException e) {
            file.failWrite(out);
            throw e;
        }
    }

    Optional<Credentials> load() throws GeneralSecurityException, IOException {
        // Before Android 11, a first write that was cut short leaves an empty file.
        if (file.getBaseFile().length() == 0) {
            return Optional.empty();
        }
        byte[] stored = file.readFully();
        if (stored.length < NONCE_BYTES + TAG_BITS / Byte.SIZE) {
            throw new IOException("the file of the credentials is cut short");
        }
        Cipher cipher = Cipher.getInstance(AES_GCM);
        cipher.init(Cipher.DECRYPT_MODE, key(), new GCMParameterSpec(TAG_BITS, stored, 0, NONCE_BYTES));
        return Optional.of(Credentials.read(cipher.doFinal(stored, NONCE_BYTES, stored.length - NONCE_BYTES)));
    }

    private static Key key() throws GeneralSecurityException, IOException {
        KeyStore keystore = KeyStore.getInstance(KEYSTORE);
        keystore.load(null);
        Key existing = keystore.getKey(ALIAS, null);
        if (existing != null) {
            return existing;
        }
        KeyGenerator generator = KeyGenerator.getInstance(KeyProperties.KEY_ALGORITHM_AES, KEYSTORE);
        generator.init(
                new KeyGenParameterSpec.Builder(ALIAS, KeyProperties.PURPOSE_ENCRYPT | KeyProperties.PURPOSE_DECRYPT)
                        .setBlockModes(KeyProperties.BLOCK_MODE_GCM)
                        .setEncryptionPaddings(KeyProperties.ENCRYPTION_PADDING_NONE)
                        .setKeySize(256)
                        .build());
        return generator.generateKey();
    }
}
