package org.ubipri.prisec.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.ubipri.prisec.cli.demo.DemoChecks.require;

import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.suite.Suite;

/** The story. Every outcome that it prints comes from the running system, and a wrong one ends it with a failure. */
final class Demo {
    private static final String READINGS = "apartment/+/temperature";
    private static final String THERMOMETER = "apartment/thermometer/temperature";

    private final DemoSite site;
    private final DemoOutput output;
    private final DemoDevice owner;
    private final DemoDevice guest;
    private final DemoDevice thermometer;

    private Demo(DemoSite site, DemoOutput output) {
        this.site = site;
        this.output = output;
        this.owner = site.overMqtt("owner-phone");
        this.guest = site.overMqtt("guest-phone");
        this.thermometer = site.overCoap("thermometer");
    }

    /** With {@code stay} it never returns. */
    static void run(PrintWriter out, boolean stay) throws IOException, InterruptedException {
        DemoOutput output = new DemoOutput(out);
        output.say("Starting a gateway on free loopback ports...");
        try (DemoSite site = new DemoSite()) {
            Runtime.getRuntime().addShutdownHook(new Thread(site::close, "prisec-stop"));
            output.say("REST " + site.gateway.httpUrl() + ", MQTT " + site.gateway.mqttUrl() + ", CoAP "
                    + site.gateway.coapUrl());
            Demo demo = new Demo(site, output);
            demo.atHome();
            demo.inPublic();
            demo.aBlockedVisitor();
            demo.theGuestLeaves();
            output.say("\nEvery message opened for those with the right, and for nobody else.");
            if (stay) {
                demo.stay();
            }
        }
    }

    private void atHome() throws InterruptedException {
        DemoDevice lock = site.overMqtt("lock");
        owner.subscribe(READINGS);
        guest.subscribe(READINGS);
        owner.subscribe("apartment/+/note");
        lock.subscribe("apartment/lock/commands");

        output.scene("A private apartment: each message gets the suite that suits its devices");
        exchange(thermometer, THERMOMETER, "21.5 C", owner, guest);
        exchange(guest, "apartment/guest-phone/note", "I am at the door", owner);
        exchange(owner, "apartment/lock/commands", "unlock", lock);
    }

    private void inPublic() throws InterruptedException {
        DemoDevice doorbell = site.overMqtt("doorbell");
        DemoDevice boxOffice = site.overMqtt("box-office");
        doorbell.subscribe("next-door/+/bell");
        boxOffice.subscribe("theatre/+/ticket");

        output.scene("One phone at one level, in a private place and then in a public theatre");
        int privateBits = exchange(owner, "next-door/owner-phone/bell", "ding dong", doorbell)
                .keyBits();
        int publicBits = exchange(owner, "theatre/owner-phone/ticket", "row F, seat 12", boxOffice)
                .keyBits();
        require(publicBits > privateBits, "the key in public is no longer than the one in private");
        output.say("\n  The key grew from " + privateBits + " to " + publicBits + " bits.");
    }

    private void aBlockedVisitor() throws InterruptedException {
        DemoDevice visitor = site.overMqtt("visitor-phone");
        String topic = "apartment/visitor-phone/note";

        output.scene("A Blocked visitor gets nothing");
        output.sender(visitor, site.access(visitor, topic), topic, "let me in");
        try {
            visitor.publish(topic, "let me in");
            require(false, "a Blocked device could publish");
        } catch (PrisecException refusal) {
            require(refusal.reason() == Reason.DENIED, "the visitor failed with " + refusal.reason());
            output.detail("refused", refusal.reason() + ", so no key was made and nothing was sent");
            output.detail("why", site.access(visitor, topic).object("writeObstacle", it -> it.text("problem")));
        }
        visitor.subscribe(READINGS);
        output.detail("reading", visitor.nextRejection(READINGS).toString());
    }

    private void theGuestLeaves() throws InterruptedException {
        output.scene("The guest leaves, and the keys follow");
        site.rest.delete("environments/apartment/users/guest");
        output.say("\n  UbiPri reports the exit: DELETE /api/v1/environments/apartment/users/guest");
        exchange(thermometer, THERMOMETER, "21.7 C", owner);

        output.say("\n  The broker keeps that reading from guest-phone. Handed the envelope all the same, it fails:");
        guest.overhear(THERMOMETER, site.lastEnvelope());
        output.detail("rejected", guest.nextRejection(THERMOMETER).toString());
        require(guest.hasNothingUnread(), "the guest opened a reading after leaving");
    }

    private Suite exchange(DemoDevice writer, String topic, String text, DemoDevice... readers)
            throws InterruptedException {
        Fields access = site.access(writer, topic);
        output.sender(writer, access, topic, text);
        writer.publish(topic, text);
        byte[] envelope = site.nextEnvelope();
        require(!new String(envelope, UTF_8).contains(text), "the broker saw clear text");
        List<Message> opened = new ArrayList<>();
        for (DemoDevice reader : readers) {
            Message message = reader.nextMessage();
            require(new String(message.payload(), UTF_8).equals(text), reader.id + " opened something else");
            require(message.writerProven(), "the writer was not proven to " + reader.id);
            opened.add(message);
        }
        Suite suite = opened.get(0).suite();
        output.detail("suite", suite.toString());
        output.detail("why", site.whyChosen(writer, topic, suite));
        output.detail("proof", site.whyProven(writer, access));
        output.envelope(envelope);
        for (int i = 0; i < readers.length; i++) {
            output.opened(readers[i], opened.get(i));
        }
        return suite;
    }

    private void stay() throws InterruptedException {
        // A token of its own, so that the first one stays out of any record of this output.
        Object token = site.rest
                .post("tokens", "{\"name\": \"demo\", \"scopes\": [\"admin\"]}")
                .get("token");
        output.say("\nThe gateway stays up until Ctrl-C. The devices keep talking, and the guest comes and goes.");
        output.say("To try the commands, in another terminal:\n");
        output.say("  ./prisec subscribe --credentials " + site.directory.resolve("owner-phone.json") + " --url "
                + site.gateway.mqttUrl() + " --topic '" + READINGS + "'");
        output.say("  export PRISEC_TOKEN=$(cat " + site.gateway.adminTokenOrigin() + ")");
        output.say("  ./prisec export --url " + site.gateway.httpUrl());
        output.say("\nOpen the console, and sign in with this token, which ends with the demo:\n");
        output.say("  " + site.gateway.httpUrl() + "/");
        output.say("  " + token + "\n\n");
        site.stopWatching();
        new BackgroundTraffic(site, output).play();
    }
}
