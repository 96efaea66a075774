package org.ubipri.prisec.android;

import android.os.Looper;
import android.security.keystore.KeyGenParameterSpec;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.Key;
import java.security.KeyStoreSpi;
import java.security.Provider;
import java.security.ProviderException;
import java.security.SecureRandom;
import java.security.Security;
import java.security.cert.Certificate;
import java.security.spec.AlgorithmParameterSpec;
import java.util.Collections;
import java.util.Date;
import java.util.Enumeration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import javax.crypto.KeyGeneratorSpi;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;
import org.junit.rules.ExternalResource;

/**
 * Robolectric has no Android Keystore, so this provider takes its name. It keeps plain keys in memory, and enforces
 * none of the limits that a key is generated with.
 */
final class StandInKeystore extends ExternalResource {
    private static final String NAME = "AndroidKeyStore";

    final Map<String, SecretKey> keys = new ConcurrentHashMap<>();
    volatile boolean broken;

    @Override
    @SuppressWarnings("deprecation") // Android has no other constructor.
    protected void before() {
        Security.addProvider(new Provider(NAME, 1.0, "a stand-in") {
            {
                putService(service(this, "KeyStore", NAME, Store::new));
                putService(service(this, "KeyGenerator", "AES", Generator::new));
            }
        });
    }

    @Override
    protected void after() {
        Security.removeProvider(NAME);
    }

    private static Provider.Service service(Provider provider, String type, String algorithm, Supplier<?> factory) {
        return new Provider.Service(provider, type, algorithm, NAME, null, null) {
            @Override
            public Object newInstance(Object parameter) {
                if (Looper.getMainLooper().isCurrentThread()) {
                    throw new AssertionError("the Keystore was called on the main thread");
                }
                return factory.get();
            }
        };
    }

    private final class Generator extends KeyGeneratorSpi {
        private KeyGenParameterSpec spec;

        @Override
        protected void engineInit(AlgorithmParameterSpec parameters, SecureRandom random) {
            spec = (KeyGenParameterSpec) parameters;
        }

        @Override
        protected void engineInit(SecureRandom random) {
            throw new UnsupportedOperationException();
        }

        @Override
        protected void engineInit(int keySize, SecureRandom random) {
            throw new UnsupportedOperationException();
        }

        @Override
        protected SecretKey engineGenerateKey() {
            if (broken) {
                throw new ProviderException("Keystore operation failed");
            }
            byte[] bytes = new byte[spec.getKeySize() / Byte.SIZE];
            new SecureRandom().nextBytes(bytes);
            SecretKey key = new SecretKeySpec(bytes, "AES");
            keys.put(spec.getKeystoreAlias(), key);
            return key;
        }
    }

    private final class Store extends KeyStoreSpi {
        @Override
        public void engineLoad(InputStream stream, char[] password) {}

        @Override
        public Key engineGetKey(String alias, char[] password) {
            return keys.get(alias);
        }

        @Override
        public Enumeration<String> engineAliases() {
            return Collections.enumeration(keys.keySet());
        }

        @Override
        public boolean engineContainsAlias(String alias) {
            throw new UnsupportedOperationException();
        }

        @Override
        public boolean engineIsKeyEntry(String alias) {
            throw new UnsupportedOperationException();
        }

        @Override
        public boolean engineIsCertificateEntry(String alias) {
            throw new UnsupportedOperationException();
        }

        @Override
        public int engineSize() {
            throw new UnsupportedOperationException();
        }

        @Override
        public void engineDeleteEntry(String alias) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Date engineGetCreationDate(String alias) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Certificate engineGetCertificate(String alias) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Certificate[] engineGetCertificateChain(String alias) {
            throw new UnsupportedOperationException();
        }

        @Override
        public String engineGetCertificateAlias(Certificate certificate) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void engineSetKeyEntry(String alias, Key key, char[] password, Certificate[] chain) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void engineSetKeyEntry(String alias, byte[] key, Certificate[] chain) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void engineSetCertificateEntry(String alias, Certificate certificate) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void engineStore(OutputStream stream, char[] password) {
            throw new UnsupportedOperationException();
        }
    }
}
