package org.ubipri.prisec.mqtt.spi.tls;

import java.io.IOException;
import java.io.StringReader;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.cms.ContentInfo;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cms.CMSException;
import org.bouncycastle.cms.CMSSignedData;
import org.bouncycastle.openssl.CertificateTrustBlock;
import org.bouncycastle.openssl.PEMEncryptedKeyPair;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.X509TrustedCertificateBlock;
import org.bouncycastle.pkcs.PKCS8EncryptedPrivateKeyInfo;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;

/** Reads certificates and keys out of PEM text. Whatever else it holds is passed over, and nothing is ever quoted. */
public final class Pem {
    private static final String CERTIFICATE = "(TRUSTED |X509 )?CERTIFICATE";
    private static final String BUNDLE = "PKCS7|PKCS #7 SIGNED DATA|CMS";
    private static final String KEY = "(?!OPENSSH|SSH2)([A-Z0-9-]+ )?PRIVATE KEY";
    private static final String PSS_KEY = "RSA-PSS PRIVATE KEY";
    private static final Pattern BOUNDARY = Pattern.compile("-----(?:BEGIN|END) ((?:RSA-)?[A-Z0-9 #.]+)-----");
    private static final List<ASN1ObjectIdentifier> SERVER_USES =
            Arrays.asList(KeyPurposeId.id_kp_serverAuth.toOID(), KeyPurposeId.anyExtendedKeyUsage.toOID());

    /** What else a file may hold, by its label. */
    private static final String[][] OTHERS = {
        {"(OPENSSH|SSH2) .*", "an SSH key"},
        {".*PRIVATE KEY", "a private key"},
        {CERTIFICATE + "|" + BUNDLE, "certificates"},
        {".*CERTIFICATE REQUEST", "a certificate request, which a CA has yet to sign"},
        {".*PUBLIC KEY", "a public key"},
        {"X509 CRL", "a revocation list"},
        {".*PARAMETERS", "an algorithm's parameters"}
    };

    private Pem() {}

    /** A CA file's certificates, divided by whether their trust settings let them vouch for a server. */
    record Authorities(List<X509Certificate> trusted, List<X509Certificate> rejected) {}

    private record Entry(X509Certificate certificate, boolean forServers) {}

    private record Block(String label, String text) {
        Object parseAs(String knownLabel) throws IOException {
            // A pasted block may be indented, or be all on one line.
            String lines = BOUNDARY.matcher(text.replace(label + "-----", knownLabel + "-----"))
                    .replaceAll("\n$0\n");
            try (PEMParser parser = new PEMParser(new StringReader(lines))) {
                return parser.readObject();
            }
        }
    }

    /** The certificates that one end presents as its own, to which trust settings do not apply. */
    public static List<X509Certificate> certificates(String pem) {
        return entries(pem).stream().map(Entry::certificate).collect(Collectors.toList());
    }

    static Authorities authorities(String pem) {
        Authorities divided = new Authorities(new ArrayList<>(), new ArrayList<>());
        for (Entry entry : entries(pem)) {
            (entry.forServers() ? divided.trusted() : divided.rejected()).add(entry.certificate());
        }
        return divided;
    }

    public static PemKey key(String pem) {
        List<Block> found = blocks(pem, KEY);
        if (found.isEmpty()) {
            throw lacking("private key", "PRIVATE KEY", pem);
        }
        try {
            return new PemKey(keyIn(found.get(0)));
        } catch (InvalidInputException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            // Bouncy Castle throws many kinds, whose messages may quote the key.
            throw new InvalidInputException("the key in it is damaged; copy the file again");
        }
    }

    private static PrivateKeyInfo keyIn(Block block) throws IOException {
        // OpenSSL writes more labels than Bouncy Castle knows.
        Object read = block.parseAs(
                switch (block.label()) {
                    case "RSA PRIVATE KEY", PSS_KEY -> "RSA PRIVATE KEY";
                    case "EC PRIVATE KEY", "SM2 PRIVATE KEY" -> "EC PRIVATE KEY";
                    case "DSA PRIVATE KEY", "ENCRYPTED PRIVATE KEY" -> block.label();
                    default -> "PRIVATE KEY";
                });
        if (read instanceof PEMEncryptedKeyPair || read instanceof PKCS8EncryptedPrivateKeyInfo) {
            throw new InvalidInputException(
                    "the key has a passphrase; save it without one, as with openssl pkey -in OLD -out NEW");
        }
        PrivateKeyInfo key = read instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : (PrivateKeyInfo) read;
        return block.label().equals(PSS_KEY)
                ? new PrivateKeyInfo(
                        new AlgorithmIdentifier(PKCSObjectIdentifiers.id_RSASSA_PSS), key.parsePrivateKey())
                : key;
    }

    private static List<Entry> entries(String pem) {
        List<Entry> found = new ArrayList<>();
        try {
            for (Block block : blocks(pem, CERTIFICATE + "|" + BUNDLE)) {
                addEntries(block, found);
            }
        } catch (CertificateException e) {
            throw new InvalidInputException("Java cannot read a certificate in it, as with an unknown curve, explicit"
                    + " curve parameters or a compressed point; have it issued for a plain RSA or P-256 key");
        } catch (IOException | CMSException | RuntimeException e) {
            throw new InvalidInputException("a certificate in it is damaged; copy the file again");
        }
        if (found.isEmpty()) {
            throw lacking("certificate", "CERTIFICATE", pem.replaceAll(BUNDLE, "OTHER"));
        }
        return found;
    }

    private static void addEntries(Block block, List<Entry> found)
            throws IOException, CMSException, CertificateException {
        JcaX509CertificateConverter toJava = new JcaX509CertificateConverter();
        if (block.label().matches(CERTIFICATE)) {
            X509TrustedCertificateBlock read = (X509TrustedCertificateBlock) block.parseAs("TRUSTED CERTIFICATE");
            found.add(
                    new Entry(toJava.getCertificate(read.getCertificateHolder()), isForServers(read.getTrustBlock())));
        } else if (block.parseAs("CMS") instanceof ContentInfo bundle
                && bundle.getContentType().equals(ContentInfo.signedData)) {
            for (X509CertificateHolder each :
                    new CMSSignedData(bundle).getCertificates().getMatches(null)) {
                found.add(new Entry(toJava.getCertificate(each), true));
            }
        }
    }

    /** No list of trusted uses allows them all, and an empty one allows none. Bouncy Castle gives EMPTY_SET for no list. */
    @SuppressWarnings({"ReferenceEquality", "UndefinedEquals"})
    private static boolean isForServers(@Nullable CertificateTrustBlock settings) {
        return settings == null
                || (Collections.disjoint(settings.getProhibitions(), SERVER_USES)
                        && (settings.getUses() == Collections.EMPTY_SET
                                || !Collections.disjoint(settings.getUses(), SERVER_USES)));
    }

    /** Only those with such a label are parsed, so that damage to another kind does no harm. */
    private static List<Block> blocks(String pem, String labels) {
        String text = ascii(pem);
        List<Block> found = new ArrayList<>();
        Matcher boundary = BOUNDARY.matcher(text);
        while (boundary.find()) {
            String label = boundary.group(1);
            if (boundary.group().startsWith("-----BEGIN") && label.matches(labels)) {
                int start = boundary.start();
                found.add(new Block(label, text.substring(start, boundary.find() ? boundary.end() : text.length())));
            }
        }
        return found;
    }

    /** PEM is printable ASCII. Joined and pasted files also have byte-order marks and no-break spaces. */
    private static String ascii(String pem) {
        return pem.replaceAll("[^\r\n -~]", "");
    }

    private static InvalidInputException lacking(String wanted, String label, String pem) {
        Set<String> held = new LinkedHashSet<>();
        Matcher boundary = BOUNDARY.matcher(ascii(pem));
        while (boundary.find()) {
            held.add(kindOf(boundary.group(1)));
        }
        String header = "-----BEGIN " + label + "-----";
        return new InvalidInputException("it holds no " + wanted
                + (held.isEmpty()
                        ? "; expected PEM, which starts with " + header
                        : ", only " + String.join(" and ", held) + "; give the file that has " + header));
    }

    private static String kindOf(String label) {
        for (String[] other : OTHERS) {
            if (label.matches(other[0])) {
                return other[1];
            }
        }
        return "PEM of another kind";
    }
}
