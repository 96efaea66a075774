package org.ubipri.prisec.cli.doctor;

import java.util.ArrayList;
import java.util.List;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.mqtt.spi.connection.ConnectFailures;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;
import org.ubipri.prisec.mqtt.spi.options.Login;
import org.ubipri.prisec.spi.text.Text;

/** What the broker makes of the login and its connections. */
final class ConnectionChecks {
    /** As many as a gateway has with one CoAP observer. */
    private static final int CONNECTIONS = 5;

    private ConnectionChecks() {}

    /** Throws if the broker does not take it. */
    static Finding login(BrokerUnderTest target) {
        Endpoint endpoint = target.endpoint();
        try {
            target.connect().close();
        } catch (PrisecException e) {
            if (endpoint.address().mqtt5() && ConnectFailures.mayBeOfVersion(e) && takesOlderVersion(target)) {
                return Finding.problem("it has only MQTT 3.1.1; leave --broker-mqtt-version out, here and for serve");
            }
            throw e;
        }
        Login login = endpoint.login();
        return Finding.ok("it takes " + (login == null ? "a client with no user name" : Text.quote(login.user()))
                + " over " + endpoint.address().version());
    }

    /** Some brokers hang up on a version that they lack, as a port does that is no broker's. */
    private static boolean takesOlderVersion(BrokerUnderTest target) {
        try {
            target.connect(false, target.cleanSession()).close();
            return true;
        } catch (PrisecException e) {
            return false;
        }
    }

    static Finding clientIds(BrokerUnderTest target) {
        if (target.endpoint().options().oneConnection()) {
            return Finding.ok("one connection is all that --broker-one-connection needs");
        }
        List<Probe> open = new ArrayList<>();
        try {
            while (open.size() < CONNECTIONS) {
                open.add(target.connect());
                if (!open.get(0).isStillOpen()) {
                    return Finding.problem("it ends this login's connection when the login opens another, so it has"
                            + " also disconnected any gateway that runs under it. Add --broker-one-connection here"
                            + " and to serve, or let it keep client ids (Mosquitto: use_username_as_clientid false)");
                }
            }
            return Finding.ok("it keeps " + CONNECTIONS + " connections of this login apart");
        } catch (PrisecException e) {
            return Finding.problem("it took " + open.size() + " of the " + CONNECTIONS + " connections that a gateway"
                    + " needs, beside those in use; raise its limit (Mosquitto: max_connections), or add"
                    + " --broker-one-connection here and to serve"
                    + (e.reason() == Reason.UNREACHABLE ? "" : ". " + TopicChecks.sentence(e)));
        } finally {
            open.forEach(Probe::close);
        }
    }
}
