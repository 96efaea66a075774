package org.ubipri.prisec.mqtt.spi.tls;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1InputStream;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.ASN1TaggedObject;
import org.bouncycastle.asn1.pkcs.ContentInfo;
import org.bouncycastle.asn1.pkcs.SignedData;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemReader;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;

/** Reads certificates and keys out of PEM text. Whatever else it holds is passed over, and nothing is ever quoted. */
public final class Pem {
    private static final String CERTIFICATE = "(TRUSTED |X509 )?CERTIFICATE";
    private static final String BUNDLE = "PKCS7|PKCS #7 SIGNED DATA|CMS";
    private static final String KEY = "(?!OPENSSH|SSH2)([A-Z0-9]+ )?PRIVATE KEY";
    private static final Pattern BOUNDARY = Pattern.compile("-----(?:BEGIN|END) ([A-Z0-9 #.]+)-----");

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

    /** A CA file's certificates, parted by whether their trust settings let them vouch for a server. */
    record Authorities(List<X509Certificate> trusted, List<X509Certificate> rejected) {}

    private record Entry(X509Certificate certificate, boolean forServers) {}

    /** For showing, to which trust settings do not apply. */
    public static List<X509Certificate> certificates(String pem) {
        List<X509Certificate> found = new ArrayList<>();
        for (Entry entry : entries(pem)) {
            found.add(entry.certificate());
        }
        return found;
    }

    static Authorities authorities(String pem) {
        Authorities parted = new Authorities(new ArrayList<>(), new ArrayList<>());
        for (Entry entry : entries(pem)) {
            (entry.forServers() ? parted.trusted() : parted.rejected()).add(entry.certificate());
        }
        return parted;
    }

    public static PemKey key(String pem) {
        try {
            List<PemObject> found = blocks(pem, KEY);
            if (found.isEmpty()) {
                throw lacking("private key", "PRIVATE KEY", pem);
            }
            return PemKey.of(found.get(0));
        } catch (InvalidInputException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            // Bouncy Castle throws many kinds, whose messages may quote the key.
            throw new InvalidInputException("the key in it is damaged; copy the file again");
        }
    }

    private static List<Entry> entries(String pem) {
        List<Entry> found = new ArrayList<>();
        try {
            for (PemObject block : blocks(pem, CERTIFICATE + "|" + BUNDLE)) {
                addEntries(block, found);
            }
        } catch (InvalidInputException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            throw new InvalidInputException("a certificate in it is damaged; copy the file again");
        }
        if (found.isEmpty()) {
            throw lacking("certificate", "CERTIFICATE", pem.replaceAll(BUNDLE, "OTHER"));
        }
        return found;
    }

    private static void addEntries(PemObject block, List<Entry> found) throws IOException {
        try (ASN1InputStream in = new ASN1InputStream(block.getContent())) {
            if (block.getType().matches(CERTIFICATE)) {
                found.add(new Entry(certificate(in.readObject()), isForServers(in.readObject())));
                return;
            }
            ContentInfo bundle = ContentInfo.getInstance(in.readObject());
            Iterable<ASN1Encodable> certificates = bundle.getContentType().equals(ContentInfo.signedData)
                    ? SignedData.getInstance(bundle.getContent()).getCertificates()
                    : null;
            for (ASN1Encodable each : certificates == null ? new ArrayList<ASN1Encodable>() : certificates) {
                found.add(new Entry(certificate(each), true));
            }
        }
    }

    private static X509Certificate certificate(ASN1Encodable parsed) throws IOException {
        byte[] der = org.bouncycastle.asn1.x509.Certificate.getInstance(parsed).getEncoded();
        try {
            Certificate read =
                    CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(der));
            return (X509Certificate) read;
        } catch (CertificateException e) {
            throw new InvalidInputException("Java cannot read a certificate in it, as with an unknown curve, explicit"
                    + " curve parameters or a compressed point; have it issued for a plain RSA or P-256 key");
        }
    }

    /** OpenSSL's settings follow the certificate: the only uses that are trusted, and under tag 0 the rejected ones. */
    private static boolean isForServers(@Nullable ASN1Encodable settings) {
        boolean allowed = true;
        for (ASN1Encodable part : settings == null
                ? new ASN1Encodable[0]
                : ASN1Sequence.getInstance(settings).toArray()) {
            if (part instanceof ASN1Sequence trusted) {
                allowed &= coversServers(trusted);
            } else if (part instanceof ASN1TaggedObject tagged && tagged.hasContextTag(0)) {
                allowed &= !coversServers(ASN1Sequence.getInstance(tagged, false));
            }
        }
        return allowed;
    }

    private static boolean coversServers(ASN1Sequence uses) {
        for (ASN1Encodable each : uses) {
            KeyPurposeId use = KeyPurposeId.getInstance(each);
            if (use.equals(KeyPurposeId.id_kp_serverAuth) || use.equals(KeyPurposeId.anyExtendedKeyUsage)) {
                return true;
            }
        }
        return false;
    }

    /** Only those with such a label are read, so that damage to another kind does no harm. */
    private static List<PemObject> blocks(String pem, String labels) throws IOException {
        String text = ascii(pem);
        List<PemObject> found = new ArrayList<>();
        Matcher boundary = BOUNDARY.matcher(text);
        while (boundary.find()) {
            if (boundary.group().startsWith("-----BEGIN") && boundary.group(1).matches(labels)) {
                int start = boundary.start();
                String block = text.substring(start, boundary.find() ? boundary.end() : text.length());
                // A pasted block may be indented, or be all on one line.
                try (PemReader reader =
                        new PemReader(new StringReader(BOUNDARY.matcher(block).replaceAll("\n$0\n")))) {
                    found.add(reader.readPemObject());
                }
            }
        }
        return found;
    }

    /** PEM is printable ASCII. Byte-order marks, no-break spaces and the zeros of UTF-16 are no part of it. */
    private static String ascii(String pem) {
        // Bouncy Castle takes a hyphen for the end of a label.
        return pem.replaceAll("[^\r\n -~]", "").replace("RSA-PSS ", "PSS ");
    }

    private static InvalidInputException lacking(String wanted, String label, String pem) {
        List<String> held = new ArrayList<>();
        Matcher boundary = BOUNDARY.matcher(ascii(pem));
        while (boundary.find()) {
            String kind = kindOf(boundary.group(1));
            if (!held.contains(kind)) {
                held.add(kind);
            }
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
