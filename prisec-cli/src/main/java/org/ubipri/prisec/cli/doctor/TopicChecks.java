package org.ubipri.prisec.cli.doctor;

import java.util.Optional;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.mqtt.spi.connection.Connection.Arrival;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spi.topics.LinkTopics;

/** Which topics and subscriptions work. */
final class TopicChecks {
    private static final String ALLOW_OWN =
            "let this login write and read prisec/_gateway/+ at QoS 1, as the gateway and the further checks need";
    private static final String UP = LinkTopics.EVERY_UP.toString();
    private static final String DOWN = LinkTopics.down("+");

    /** A running gateway gets a copy of the message on the link, and ignores an empty one. */
    private static final byte[] EMPTY = {};

    private TopicChecks() {}

    static Finding messages(BrokerUnderTest target) {
        String topic = BrokerUnderTest.newTopic();
        try (Probe probe = target.connect()) {
            probe.subscribe(topic);
            Optional<Arrival> echo = probe.echo(topic);
            if (echo.isEmpty()) {
                return Finding.problem("a message did not come back; " + ALLOW_OWN);
            }
            return echo.get().topic().equals(topic)
                    ? Finding.ok("a message at QoS 1 comes back unchanged")
                    : Finding.problem(
                            renamed(topic, echo.get()) + ", so no message would open; turn that rewriting off");
        } catch (PrisecException e) {
            return Finding.problem(ALLOW_OWN + ". " + sentence(e));
        }
    }

    static Finding replies(BrokerUnderTest target) {
        try (Probe probe = target.connectNewest()) {
            probe.publish(LinkTopics.down(noDevice()), EMPTY, false);
            if (target.announced().isPresent()) {
                return Finding.ok("this login may write " + DOWN);
            }
        } catch (PrisecException e) {
            return Finding.problem("devices would get no keys; let this login write " + DOWN + ". " + sentence(e));
        }
        return comesBack(target, DOWN, LinkTopics.down(noDevice()))
                ? Finding.ok("this login may write " + DOWN)
                : Finding.unknown("it took a message on " + DOWN + ", but MQTT 3.1.1 would not report a refusal");
    }

    /** The subscription is a plain one, which takes nothing away from the gateways' shared one. */
    static Finding requests(BrokerUnderTest target) {
        try (Probe probe = target.connectNewest()) {
            probe.subscribe(UP);
        } catch (PrisecException e) {
            return Finding.problem("devices would get no keys; let this login read " + UP + ". " + sentence(e));
        }
        String topic = LinkTopics.up(noDevice());
        if (comesBack(target, UP, topic)) {
            return Finding.ok("this login may read " + UP);
        }
        if (target.announced().isPresent() && mayWrite(target, topic)) {
            return Finding.problem("a request did not arrive, so devices would get no keys; let this login read " + UP);
        }
        return Finding.unknown("it takes the subscription to " + UP + ". Only devices may write there, so see with"
                + " prisec publish that their requests arrive");
    }

    static Finding dots(BrokerUnderTest target) {
        String topic = BrokerUnderTest.newTopic() + ".dot";
        String limit = "; keep dots out of channels' topics";
        try (Probe probe = target.connect()) {
            probe.subscribe(topic);
            Optional<Arrival> echo = probe.echo(topic);
            if (echo.isEmpty()) {
                return Finding.warning("a message on a topic with a dot did not come back" + limit);
            }
            return echo.get().topic().equals(topic)
                    ? Finding.ok("a topic with a dot stays as it is")
                    : Finding.warning(renamed(topic, echo.get()) + ", and such a message does not open" + limit);
        } catch (PrisecException e) {
            return Finding.warning("a topic with a dot does not work" + limit + ". " + sentence(e));
        }
    }

    /** In a group of its own, since a member of the gateways' group would take a share of the real requests. */
    static Finding sharedSubscriptions(BrokerUnderTest target) {
        String topic = BrokerUnderTest.newTopic();
        String limit = "that matters only to several gateways, which then each get every request";
        try (Probe probe = target.connect()) {
            probe.subscribe("$share/" + Probe.randomName() + "/" + topic);
            return probe.echo(topic).isPresent()
                    ? Finding.ok("they work, so several gateways can divide the requests")
                    : Finding.warning("nothing arrives on one; " + limit);
        } catch (PrisecException e) {
            return Finding.warning("it has none; " + limit + ". " + sentence(e));
        }
    }

    static String sentence(PrisecException failure) {
        String message = String.valueOf(failure.getMessage());
        return Character.toUpperCase(message.charAt(0)) + message.substring(1);
    }

    private static boolean comesBack(BrokerUnderTest target, String filter, String topic) {
        try (Probe probe = target.connectNewest()) {
            probe.subscribe(filter);
            probe.publish(topic, EMPTY, false);
            return probe.await(arrival -> arrival.topic().equals(topic)).isPresent();
        } catch (PrisecException refused) {
            return false;
        }
    }

    private static boolean mayWrite(BrokerUnderTest target, String topic) {
        try (Probe probe = target.connectNewest()) {
            probe.publish(topic, EMPTY, false);
            return true;
        } catch (PrisecException refused) {
            return false;
        }
    }

    /** No device's id starts with an underscore. */
    private static String noDevice() {
        return "_" + Probe.randomName();
    }

    private static String renamed(String sent, Arrival arrival) {
        return "it renames " + sent + " to " + Text.quote(arrival.topic());
    }
}
