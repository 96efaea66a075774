package org.ubipri.prisec.mqtt.spi.tls;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import org.bouncycastle.asn1.ASN1String;
import org.bouncycastle.asn1.x500.AttributeTypeAndValue;
import org.bouncycastle.asn1.x500.RDN;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.ubipri.prisec.spi.text.Host;

/**
 * Whether a server's certificate is for a host, by the rules of RFC 2818. The JDK's own check refuses every name with
 * an underscore and an address in the common name, and Android's ignores the common name; OpenSSL's clients take them.
 */
final class CertificateNames {
    private static final int DNS_NAME = 2;
    private static final int IP_ADDRESS = 7;

    private CertificateNames() {}

    /** {@code host} is in ASCII, and may have a URL's brackets, zone or final dot. */
    static boolean include(X509Certificate certificate, String host) {
        String wanted = Host.bare(host).toLowerCase(Locale.ROOT);
        try {
            List<String> names = alternatives(certificate, DNS_NAME);
            if (!Host.isAddress(wanted)) {
                return includeName(names.isEmpty() ? commonName(certificate) : names, wanted);
            }
            List<String> addresses = alternatives(certificate, IP_ADDRESS);
            return (names.isEmpty() && addresses.isEmpty())
                    ? commonName(certificate).contains(wanted)
                    : includeAddress(addresses, wanted);
        } catch (CertificateParsingException | UnknownHostException | IllegalArgumentException e) {
            return false;
        }
    }

    /** A star stands for the whole first label, and only above a domain of two labels or more. */
    private static boolean includeName(List<String> listed, String name) {
        int dot = name.indexOf('.');
        boolean mayBeStarred = dot > 0 && name.indexOf('.', dot + 1) > 0;
        return listed.contains(name) || (mayBeStarred && listed.contains("*" + name.substring(dot)));
    }

    /** Both sides are literals, so nothing is looked up. */
    private static boolean includeAddress(List<String> listed, String address) throws UnknownHostException {
        for (String each : listed) {
            if (!each.contains("/") && InetAddress.getByName(each).equals(InetAddress.getByName(address))) {
                return true;
            }
        }
        return false;
    }

    private static List<String> alternatives(X509Certificate certificate, int type) throws CertificateParsingException {
        List<String> found = new ArrayList<>();
        Collection<List<?>> all = certificate.getSubjectAlternativeNames();
        if (all == null && certificate.getExtensionValue("2.5.29.17") != null) {
            throw new CertificateParsingException("its alternative names cannot be read");
        }
        for (List<?> each : all == null ? new ArrayList<List<?>>() : all) {
            if (each.get(0).equals(type)) {
                found.add(comparable((String) each.get(1)));
            }
        }
        return found;
    }

    /** The last one, which is the most specific, or none. */
    private static List<String> commonName(X509Certificate certificate) {
        List<String> last = new ArrayList<>();
        for (RDN part : X500Name.getInstance(
                        certificate.getSubjectX500Principal().getEncoded())
                .getRDNs()) {
            for (AttributeTypeAndValue each : part.getTypesAndValues()) {
                if (each.getType().equals(BCStyle.CN) && each.getValue() instanceof ASN1String text) {
                    last.clear();
                    last.add(comparable(text.getString()));
                }
            }
        }
        return last;
    }

    /** Lower case would turn some other letters, such as the Kelvin sign, into ASCII. */
    private static String comparable(String name) {
        return name.matches("\\p{ASCII}*") ? name.toLowerCase(Locale.ROOT).replaceFirst("\\.$", "") : name;
    }
}
