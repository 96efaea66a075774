package org.ubipri.prisec.mqtt.spi.tls;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.NoSuchAlgorithmException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.security.interfaces.RSAKey;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.ubipri.prisec.InvalidInputException;

/** A certificate that is valid now, the chain above it, and the key that matches it. The key never prints. */
public final class TlsIdentity {
    /** A key store insists on one. This store never leaves memory. */
    public static final String STORE_PASSWORD = "in memory";

    /** Java's TLS passes over a shorter key without a word. */
    private static final int LEAST_RSA_BITS = 1024;

    private final PrivateKey key;
    private final List<X509Certificate> chain;

    private TlsIdentity(PrivateKey key, List<X509Certificate> chain) {
        this.key = key;
        this.chain = chain;
    }

    /** The certificates may come in any order. */
    public static TlsIdentity of(List<X509Certificate> certificates, PemKey pem) {
        try {
            PrivateKey key = pem.expose();
            if (key instanceof RSAKey rsa && rsa.getModulus().bitLength() < LEAST_RSA_BITS) {
                throw new InvalidInputException("the key is too short for TLS; use an RSA key of 2048 bits, or P-256");
            }
            for (X509Certificate certificate : certificates) {
                if (matches(certificate, key, pem.algorithm())) {
                    checkDates(certificate);
                    return new TlsIdentity(key, chainFrom(certificate, certificates));
                }
            }
        } catch (NoSuchAlgorithmException e) {
            throw new InvalidInputException("this platform has no " + pem.algorithm() + "; use an RSA or P-256 key");
        } catch (GeneralSecurityException | IOException e) {
            throw new InvalidInputException("the key is damaged; copy the file again");
        }
        throw new InvalidInputException(
                "the key does not match the certificate; give the key that the certificate was issued for");
    }

    public KeyStore exposeAsKeyStore() {
        try {
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            store.setKeyEntry("prisec", key, STORE_PASSWORD.toCharArray(), chain.toArray(new X509Certificate[0]));
            return store;
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalStateException("this platform cannot hold the key: " + e.getMessage(), e);
        }
    }

    /** Whether the certificate verifies what the key signs. */
    private static boolean matches(X509Certificate certificate, PrivateKey key, String algorithm)
            throws GeneralSecurityException {
        // A key for RSA-PSS may sign only with the parameters that it names.
        if (key instanceof RSAKey own && !algorithm.equals("RSA")) {
            return certificate.getPublicKey() instanceof RSAKey shown
                    && shown.getModulus().equals(own.getModulus());
        }
        Signature signature = Signature.getInstance(
                switch (algorithm) {
                    case "RSA" -> "SHA256withRSA";
                    case "EC" -> "SHA256withECDSA";
                    default -> algorithm;
                });
        signature.initSign(key);
        signature.update((byte) 0);
        byte[] signed = signature.sign();
        try {
            signature.initVerify(certificate.getPublicKey());
            signature.update((byte) 0);
            return signature.verify(signed);
        } catch (GeneralSecurityException e) {
            return false;
        }
    }

    @SuppressWarnings("JavaUtilDate") // as certificates give them
    private static void checkDates(X509Certificate certificate) {
        Instant from = Instant.ofEpochMilli(certificate.getNotBefore().getTime());
        Instant until = Instant.ofEpochMilli(certificate.getNotAfter().getTime());
        if (Instant.now().isAfter(until)) {
            throw new InvalidInputException(
                    "the certificate expired at " + until + "; renew it, or check this machine's clock");
        }
        if (Instant.now().isBefore(from)) {
            throw new InvalidInputException(
                    "the certificate is not valid until " + from + "; check this machine's clock");
        }
    }

    private static List<X509Certificate> chainFrom(X509Certificate first, List<X509Certificate> certificates) {
        List<X509Certificate> chain = new ArrayList<>();
        chain.add(first);
        for (int i = 0; i < chain.size(); i++) {
            for (X509Certificate other : certificates) {
                if (other.getSubjectX500Principal().equals(chain.get(i).getIssuerX500Principal())
                        && !chain.contains(other)) {
                    chain.add(other);
                    break;
                }
            }
        }
        return chain;
    }
}
