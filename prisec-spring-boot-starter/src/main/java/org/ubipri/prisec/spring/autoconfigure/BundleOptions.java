package org.ubipri.prisec.spring.autoconfigure;

import static java.util.Objects.requireNonNullElse;

import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import org.springframework.boot.ssl.SslBundle;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.mqtt.MqttOptions;

/** Gives the client the certificates and the key of an SSL bundle, in the PEM that it takes. */
final class BundleOptions {
    private BundleOptions() {}

    static MqttOptions apply(SslBundle bundle, MqttOptions options) {
        if (bundle.getOptions().isSpecified()) {
            throw new InvalidInputException(
                    "the client uses the JVM's ciphers and protocols, and not a bundle's; remove the bundle's options");
        }
        KeyStore authorities = bundle.getStores().getTrustStore();
        KeyStore identity = bundle.getStores().getKeyStore();
        try {
            MqttOptions trusting = authorities == null ? options : withAuthorities(authorities, options);
            return identity == null ? trusting : withIdentity(identity, bundle, trusting);
        } catch (GeneralSecurityException e) {
            throw new InvalidInputException(
                    "its stores cannot be read (" + e.getClass().getSimpleName() + "); check their passwords");
        }
    }

    private static MqttOptions withAuthorities(KeyStore store, MqttOptions options) throws GeneralSecurityException {
        List<Certificate> certificates = new ArrayList<>();
        for (String alias : Collections.list(store.aliases())) {
            Certificate certificate = store.getCertificate(alias);
            if (certificate != null) {
                certificates.add(certificate);
            }
        }
        return options.withCertificateAuthority(pemOf(certificates));
    }

    private static MqttOptions withIdentity(KeyStore store, SslBundle bundle, MqttOptions options)
            throws GeneralSecurityException {
        String alias = requireNonNullElse(bundle.getKey().getAlias(), "");
        List<String> candidates = new ArrayList<>();
        for (String each : alias.isEmpty() ? Collections.list(store.aliases()) : List.of(alias)) {
            if (store.entryInstanceOf(each, KeyStore.PrivateKeyEntry.class)) {
                candidates.add(each);
            }
        }
        if (candidates.size() != 1) {
            throw new InvalidInputException(
                    "its key store has " + candidates.size() + " private keys to choose from; name one with key.alias");
        }
        String password = requireNonNullElse(
                bundle.getKey().getPassword(),
                requireNonNullElse(bundle.getStores().getKeyStorePassword(), ""));
        Key key = store.getKey(candidates.get(0), password.toCharArray());
        if (key.getEncoded() == null) {
            throw new InvalidInputException("its private key cannot leave its store; give the key in a file");
        }
        return options.withClientCertificate(
                pemOf(List.of(store.getCertificateChain(candidates.get(0)))), pem("PRIVATE KEY", key.getEncoded()));
    }

    private static String pemOf(List<Certificate> certificates) throws GeneralSecurityException {
        StringBuilder text = new StringBuilder();
        for (Certificate certificate : certificates) {
            text.append(pem("CERTIFICATE", certificate.getEncoded()));
        }
        return text.toString();
    }

    private static String pem(String label, byte[] der) {
        return "-----BEGIN " + label + "-----\n" + Base64.getMimeEncoder().encodeToString(der) + "\n-----END " + label
                + "-----\n";
    }
}
