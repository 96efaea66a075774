package org.ubipri.prisec.mqtt.spi.connection;

import java.io.IOException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import javax.net.ssl.SSLException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.mqtt.spi.connection.Dialect.Declined;
import org.ubipri.prisec.spi.text.Text;

/** Puts a failure to connect into one line with its cause and its cure. */
public final class ConnectFailures {
    private ConnectFailures() {}

    /** Whether another version of MQTT might do better. Some brokers hang up on one that they do not know. */
    public static boolean mayBeOfVersion(PrisecException failure) {
        Throwable cause = failure.getCause();
        return cause instanceof Declined declined
                ? declined.why != Declined.Why.LOGIN
                : cause instanceof IOException
                        && !(cause instanceof SocketTimeoutException || cause instanceof WebSocketHandshake.Refused);
    }

    /** {@code reached} says whether something took the TCP connection. */
    static PrisecException explain(Endpoint endpoint, IOException failure, boolean reached) {
        BrokerAddress address = endpoint.address();
        if (failure instanceof Declined declined) {
            if (declined.why != Declined.Why.LOGIN) {
                return declined.explain(address);
            }
            Login login = endpoint.login();
            String refusal = login == null
                    ? " wants a login; give the broker's user and password"
                    : " refused the login of " + Text.quote(login.user())
                            + "; check that the credentials are current, or give an outside broker its own login";
            return new PrisecException(Reason.LOGIN_REFUSED, "the broker at " + address + refusal, failure);
        }
        boolean unauthorized = failure instanceof WebSocketHandshake.Refused refused && refused.unauthorized;
        return new PrisecException(
                unauthorized ? Reason.LOGIN_REFUSED : Reason.UNREACHABLE,
                "cannot connect to " + address + ": " + cause(address, failure, reached),
                failure);
    }

    private static String cause(BrokerAddress address, IOException failure, boolean reached) {
        if (failure instanceof UnknownHostException) {
            return "the host is unknown; check its spelling";
        }
        if (failure instanceof SocketTimeoutException) {
            return "there was no answer in time; check the host, the port and any firewall";
        }
        if (!reached) {
            return "nothing answers there; check the host and port, and that the broker runs";
        }
        return failure instanceof SSLException tls ? ofTls(address, tls) : ofProtocol(address, failure);
    }

    private static String ofTls(BrokerAddress address, SSLException failure) {
        return address.host().contains("_")
                        && String.valueOf(failure.getMessage()).contains("illegal_parameter")
                ? "TLS failed, as it takes no host name with an underscore; use another of its names, or its address"
                : address.security().explain(failure);
    }

    private static String ofProtocol(BrokerAddress address, IOException failure) {
        if (failure instanceof WebSocketHandshake.Refused) {
            return String.valueOf(failure.getMessage());
        }
        String otherwise =
                address.scheme(!address.tls()) + (address.tls() ? ", a client certificate that it trusts" : "");
        String secure = address.tls() ? "s://" : "://";
        return address.resource() == null
                ? "it does not answer in " + address.version() + "; check the port, and whether it needs " + otherwise
                        + " or ws" + secure
                : "it does not answer in " + address.version()
                        + " over WebSocket; check the port, and whether it needs " + otherwise + " or mqtt" + secure;
    }
}
