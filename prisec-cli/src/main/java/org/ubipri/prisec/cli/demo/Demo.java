package org.ubipri.prisec.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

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
public final class Demo {
    private static final String READINGS = "apartment/+/temperature";
    private static final String THERMOMETER = "apartment/thermometer/temperature";

    private final Stage stage;
    private final Narrator narrator;
    private final Actor owner;
    private final Actor guest;
    private final Actor thermometer;

    private Demo(Stage stage, Narrator narrator) {
        this.stage = stage;
        this.narrator = narrator;
        this.owner = stage.overMqtt("owner-phone");
        this.guest = stage.overMqtt("guest-phone");
        this.thermometer = stage.overCoap("thermometer");
    }

    /** With {@code stay} it never returns. */
    public static void run(PrintWriter out, boolean stay) throws IOException, InterruptedException {
        Narrator narrator = new Narrator(out);
        narrator.say("Starting a gateway on free loopback ports...");
        try (Stage stage = new Stage()) {
            Runtime.getRuntime().addShutdownHook(new Thread(stage::close, "prisec-stop"));
            narrator.say("REST " + stage.gateway.httpUrl() + ", MQTT " + stage.gateway.mqttUrl() + ", CoAP "
                    + stage.gateway.coapUrl());
            Demo demo = new Demo(stage, narrator);
            demo.atHome();
            demo.inPublic();
            demo.aBlockedVisitor();
            demo.theGuestLeaves();
            narrator.say("\nEvery message opened for those with the right, and for nobody else.");
            if (stay) {
                demo.stay();
            }
        }
    }

    private void atHome() throws InterruptedException {
        Actor lock = stage.overMqtt("lock");
        owner.subscribe(READINGS);
        guest.subscribe(READINGS);
        owner.subscribe("apartment/+/note");
        lock.subscribe("apartment/lock/commands");

        narrator.scene("A private apartment: each device gets the suite that suits it");
        exchange(thermometer, THERMOMETER, "21.5 C", owner, guest);
        exchange(guest, "apartment/guest-phone/note", "I am at the door", owner);
        exchange(owner, "apartment/lock/commands", "unlock", lock);
    }

    private void inPublic() throws InterruptedException {
        Actor doorbell = stage.overMqtt("doorbell");
        Actor boxOffice = stage.overMqtt("box-office");
        doorbell.subscribe("next-door/+/bell");
        boxOffice.subscribe("theatre/+/ticket");

        narrator.scene("One phone at one level, in a private place and then in a public theatre");
        int privateBits = exchange(owner, "next-door/owner-phone/bell", "ding dong", doorbell)
                .keyBits();
        int publicBits = exchange(owner, "theatre/owner-phone/ticket", "row F, seat 12", boxOffice)
                .keyBits();
        require(publicBits > privateBits, "the key in public is no longer than the one in private");
        narrator.say("\n  The key grew from " + privateBits + " to " + publicBits + " bits.");
    }

    private void aBlockedVisitor() throws InterruptedException {
        Actor visitor = stage.overMqtt("visitor-phone");
        String topic = "apartment/visitor-phone/note";

        narrator.scene("A Blocked visitor gets nothing");
        narrator.sender(visitor, stage.access(visitor, topic), topic, "let me in");
        try {
            visitor.publish(topic, "let me in");
            require(false, "a Blocked device could publish");
        } catch (PrisecException refusal) {
            require(refusal.reason() == Reason.DENIED, "the visitor failed with " + refusal.reason());
            narrator.detail("refused", refusal.reason() + ", so no key was made and nothing was sent");
            narrator.detail("why", stage.access(visitor, topic).object("writeObstacle", it -> it.text("problem")));
        }
        visitor.subscribe(READINGS);
        narrator.detail("reading", visitor.nextRejection(READINGS).toString());
    }

    private void theGuestLeaves() throws InterruptedException {
        narrator.scene("The guest leaves, and the keys follow");
        stage.rest.delete("environments/apartment/users/guest");
        narrator.say("\n  UbiPri reports the exit: DELETE /api/v1/environments/apartment/users/guest");
        exchange(thermometer, THERMOMETER, "21.7 C", owner);

        narrator.say("\n  The broker keeps that reading from guest-phone. Handed the envelope all the same, it fails:");
        guest.overhear(THERMOMETER, stage.lastEnvelope());
        narrator.detail("rejected", guest.nextRejection(THERMOMETER).toString());
        require(guest.hasNothingUnread(), "the guest opened a reading after leaving");
    }

    private Suite exchange(Actor writer, String topic, String text, Actor... readers) throws InterruptedException {
        Fields access = stage.access(writer, topic);
        narrator.sender(writer, access, topic, text);
        writer.publish(topic, text);
        byte[] envelope = stage.nextEnvelope();
        require(!new String(envelope, UTF_8).contains(text), "the broker saw clear text");
        List<Message> opened = new ArrayList<>();
        for (Actor reader : readers) {
            Message message = reader.nextMessage();
            require(new String(message.payload(), UTF_8).equals(text), reader.id + " opened something else");
            opened.add(message);
        }
        Suite suite = opened.get(0).suite();
        narrator.detail("suite", suite.toString());
        narrator.detail("why", stage.whyChosen(writer, access, text.length(), suite));
        narrator.envelope(envelope);
        for (int i = 0; i < readers.length; i++) {
            narrator.opened(readers[i], opened.get(i));
        }
        return suite;
    }

    private void stay() throws InterruptedException {
        // A token of its own, so that the first one stays out of any record of this output.
        Object token = stage.rest
                .post("tokens", "{\"name\": \"demo\", \"scopes\": [\"admin\"]}")
                .get("token");
        narrator.say("\nThe gateway stays up until Ctrl-C. The devices keep talking, and the guest comes and goes.");
        narrator.say("To try the commands, in another terminal:\n");
        narrator.say("  ./prisec subscribe --credentials " + stage.directory.resolve("owner-phone.json") + " --url "
                + stage.gateway.mqttUrl() + " --topic '" + READINGS + "'");
        narrator.say("  export PRISEC_TOKEN=$(cat " + stage.gateway.adminTokenOrigin() + ")");
        narrator.say("  ./prisec export --url " + stage.gateway.httpUrl());
        narrator.say("\nOpen the console, and sign in with this token, which ends with the demo:\n");
        narrator.say("  " + stage.gateway.httpUrl() + "/");
        narrator.say("  " + token + "\n\n");
        stage.stopWatching();
        new Routine(stage, narrator).play();
    }

    static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalStateException("the demo failed: " + otherwise);
        }
    }
}
