package org.ubipri.prisec.mqtt.spi.connection;

import java.io.IOException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.util.EnumSet;
import java.util.Set;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.mqtt.internal.codec.ConnectRefusedException;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;
import org.ubipri.prisec.mqtt.spi.options.BrokerSession;
import org.ubipri.prisec.mqtt.spi.options.ConnectOptions;
import org.ubipri.prisec.mqtt.spi.options.Login;
import org.ubipri.prisec.mqtt.spi.websocket.WebSocketHandshake;
import org.ubipri.prisec.spi.text.Text;

/** Sorts the failures to connect or to subscribe, and puts each into one line with its cause and what to do. */
public final class ConnectFailures {
    static final String USE_ONE_CONNECTION = "add --broker-one-connection, or in Java withOneConnection()";

    private static final Set<Reason> PERMANENT = EnumSet.of(
            Reason.LOGIN_REFUSED,
            Reason.DENIED,
            Reason.NO_CHANNEL,
            Reason.NO_SUITE,
            Reason.NOT_RETAINABLE,
            Reason.BROKER_REFUSED,
            Reason.TAKEN_OVER);

    private ConnectFailures() {}

    /** Whether it lasts until an operator changes something. */
    public static boolean isPermanent(RuntimeException failure) {
        return failure instanceof PrisecException known && PERMANENT.contains(known.reason());
    }

    /** Whether another version of MQTT might do better. Some brokers hang up on one that they do not know. */
    public static boolean mayBeOfVersion(PrisecException failure) {
        Throwable cause = failure.getCause();
        return cause instanceof ConnectRefusedException connack
                ? !connack.isOfLogin()
                : cause instanceof IOException
                        && !(cause instanceof SocketTimeoutException || cause instanceof WebSocketHandshake.Refused);
    }

    /** {@code reached} says whether something took the TCP connection. */
    static PrisecException explain(Endpoint endpoint, IOException failure, boolean reached) {
        BrokerAddress address = endpoint.address();
        if (failure instanceof ConnectRefusedException connack) {
            if (!connack.isOfLogin()) {
                return connack.explain(address);
            }
            Login login = endpoint.login();
            String refusal = login == null
                    ? " wants a login; give the broker's user and password"
                    : " refused the login of " + Text.quote(login.user())
                            + "; check that the credentials are current or, for an outside broker, the user and password given for it";
            return new PrisecException(Reason.LOGIN_REFUSED, "the broker at " + address + refusal, failure);
        }
        boolean unauthorized = failure instanceof WebSocketHandshake.Refused refused && refused.unauthorized;
        return new PrisecException(
                unauthorized ? Reason.LOGIN_REFUSED : Reason.UNREACHABLE,
                "cannot connect to " + address + ": " + cause(address, failure, reached),
                failure);
    }

    /** A broker that allows only the user's very id refuses a further connection, and does not say why. */
    static PrisecException withClientIdAdvice(PrisecException failure, ConnectOptions options, BrokerSession session) {
        String clientId = options.clientId();
        if (clientId == null || clientId.equals(session.clientId()) || !isPermanent(failure)) {
            return failure;
        }
        return new PrisecException(
                failure.reason(),
                failure.getMessage() + ". This was a further connection, whose client id starts with "
                        + Text.quote(clientId + "-") + "; allow such ids, or " + USE_ONE_CONNECTION,
                failure.getCause());
    }

    /** {@code cause} is what the broker has said, if anything. */
    static PrisecException ofSubscription(BrokerAddress address, String filter, @Nullable PrisecException cause) {
        if (cause == null) {
            return new PrisecException(
                    Reason.UNREACHABLE,
                    "the broker at " + address + " did not confirm " + Text.quote(filter) + "; see its log");
        }
        return cause.reason() != Reason.DENIED
                ? cause
                : new PrisecException(
                        Reason.LOGIN_REFUSED,
                        "the broker at " + address + " does not let this login read " + Text.quote(filter)
                                + "; allow it in the broker's ACL",
                        cause);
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
        boolean webSocket = address.resource() != null;
        return "it does not answer in " + address.version() + (webSocket ? " over WebSocket" : "")
                + "; check the port, and whether it needs " + otherwise + (webSocket ? " or mqtt" : " or ws")
                + (address.tls() ? "s://" : "://");
    }
}
