package org.ubipri.prisec.mqtt.spi.enrolment;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpRetryException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.bouncycastle.util.io.Streams;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.mqtt.spi.tls.Https;
import org.ubipri.prisec.mqtt.spi.tls.PinnedCertificate;
import org.ubipri.prisec.mqtt.spi.tls.Tls;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Json;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spi.util.Causes;

/** One {@code POST /enrol}, sent exactly once. It uses the platform's HTTP client, which Android has too. */
public record EnrolCall(Invitation invitation, Tls tls, Duration timeout) {
    private static final int LONGEST_ANSWER = 16 << 10;

    /** Returns the text of the credentials file. */
    public String send(Map<String, Object> body) {
        byte[] bytes = Json.write(body).getBytes(UTF_8);
        HttpURLConnection connection = connect(bytes.length);
        try {
            try (OutputStream out = connection.getOutputStream()) {
                out.write(bytes);
            }
            int status = connection.getResponseCode();
            if (status == HttpURLConnection.HTTP_UNAUTHORIZED) {
                throw wrongCode();
            }
            if (status != HttpURLConnection.HTTP_CREATED) {
                throw refusal(status, read(connection.getErrorStream()));
            }
            return credentialsIn(read(connection.getInputStream()));
        } catch (IOException e) {
            // The JDK has no way to repeat a streamed body with a password, and says so in place of the status.
            if (e instanceof HttpRetryException retry && retry.responseCode() == HttpURLConnection.HTTP_UNAUTHORIZED) {
                throw wrongCode();
            }
            throw lost("gave no whole answer");
        } finally {
            connection.disconnect();
        }
    }

    /** Nothing has been sent when this fails. */
    private HttpURLConnection connect(int bodyBytes) {
        String url = invitation.url();
        try {
            HttpURLConnection connection = (HttpURLConnection)
                    URI.create(url + "/api/v1/enrol").toURL().openConnection();
            if (connection instanceof HttpsURLConnection secure) {
                String fingerprint = invitation.fingerprint();
                if (fingerprint == null) {
                    Https.trust(secure, tls);
                } else {
                    Https.pin(secure, fingerprint);
                }
            }
            int millis = (int) Math.min(timeout.toMillis(), Integer.MAX_VALUE);
            connection.setConnectTimeout(millis);
            connection.setReadTimeout(millis);
            connection.setInstanceFollowRedirects(false);
            connection.setRequestMethod("POST");
            connection.setRequestProperty("Content-Type", "application/json");
            connection.setDoOutput(true);
            // A body that is not streamed is sent again after a lost answer, which would then pass for a wrong code.
            connection.setFixedLengthStreamingMode(bodyBytes);
            connection.connect();
            return connection;
        } catch (IOException e) {
            throw new PrisecException(
                    Reason.UNREACHABLE, "cannot connect to " + url + ": " + explain(e) + ". The code is unused", e);
        }
    }

    private String explain(IOException failure) {
        if (Causes.causedBy(failure, PinnedCertificate.Mismatch.class)) {
            return "its certificate does not have the fingerprint that was given; check the address, or have another"
                    + " code issued if the certificate has changed";
        } else if (failure instanceof SSLException refused) {
            return tls.explain(refused);
        } else if (failure.toString().toLowerCase(Locale.ROOT).contains("https hostname")) {
            // The JDK has no exception of its own for this.
            return tls.explain(new SSLPeerUnverifiedException("the certificate is for another name"));
        } else if (failure instanceof UnknownHostException) {
            return "the host is unknown; check its spelling and the network";
        }
        return Text.printable(String.valueOf(failure.getMessage())) + "; check the address and that the gateway runs";
    }

    private String credentialsIn(String answer) {
        try {
            return Json.writeIndented(DeviceSecrets.read(Fields.parse(answer)).exposeAsDocument());
        } catch (InvalidInputException e) {
            throw lost("answered with no credentials that this client can read");
        }
    }

    private RuntimeException refusal(int status, String answer) {
        String code;
        String detail;
        try {
            Fields problem = Fields.parse(answer);
            code = problem.text("code");
            detail = Text.printable(problem.text("detail"));
        } catch (InvalidInputException e) {
            String what = "answered " + status + ", but not as a PRISEC gateway does";
            return status >= HttpURLConnection.HTTP_INTERNAL_ERROR
                    ? lost(what)
                    : new PrisecException(
                            Reason.UNREACHABLE, invitation.url() + " " + what + "; check the address and its scheme");
        }
        return switch (code) {
            case "INVALID_INPUT", "TOO_LARGE" -> new InvalidInputException(detail + ". The code is unused");
            case "NO_SUITE" -> new PrisecException(Reason.NO_SUITE, detail + ". The code is unused");
            case "TOO_MANY_FAILURES" -> new PrisecException(Reason.LOGIN_REFUSED, detail);
            case "NOT_FOUND" ->
                new PrisecException(Reason.UNREACHABLE, invitation.url() + " takes no enrolments; check the address");
            default -> lost("answered " + status + " (" + detail + ")");
        };
    }

    private static PrisecException wrongCode() {
        return new PrisecException(
                Reason.LOGIN_REFUSED, "the enrolment code is wrong, used or expired; check it, or have another issued");
    }

    private PrisecException lost(String what) {
        return new PrisecException(
                Reason.OUTCOME_UNKNOWN,
                invitation.url() + " " + what + "; try again, and if the code is then refused, have another issued");
    }

    private static String read(@Nullable InputStream answer) throws IOException {
        if (answer == null) {
            return "";
        }
        try (InputStream in = answer) {
            byte[] bytes = new byte[LONGEST_ANSWER];
            return new String(bytes, 0, Streams.readFully(in, bytes), UTF_8);
        }
    }
}
