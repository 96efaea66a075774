package org.ubipri.prisec.cli.demo;

import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/** What the cast does after the story, so that the console has something to show. It goes on whatever is refused. */
final class Routine {
    private static final Duration BEAT = Duration.ofSeconds(2);
    private static final int BEATS_A_ROUND = 15;
    private static final String GUEST = "environments/apartment/users/guest";

    private final Stage stage;
    private final Narrator narrator;
    private final Set<String> failing = new HashSet<>();

    Routine(Stage stage, Narrator narrator) {
        this.stage = stage;
        this.narrator = narrator;
    }

    /** It never returns. */
    void play() throws InterruptedException {
        for (int beat = 0; ; beat = (beat + 1) % BEATS_A_ROUND) {
            send("thermometer", "apartment/thermometer/temperature", "21." + beat % 10 + " C");
            switch (beat) {
                case 0 -> attempt("the guest's entry", () -> stage.rest.put(GUEST, "{\"level\": \"GUEST\"}"));
                case 2 -> send("guest-phone", "apartment/guest-phone/note", "I am back");
                case 4 -> send("owner-phone", "apartment/lock/commands", "unlock");
                case 6 -> send("visitor-phone", "apartment/visitor-phone/note", "let me in");
                case 8 -> send("owner-phone", "theatre/owner-phone/ticket", "row F, seat 12");
                case 10 -> attempt("the guest's exit", () -> stage.rest.delete(GUEST));
                case 12 -> send("owner-phone", "next-door/owner-phone/bell", "ding dong");
                default -> {}
            }
            stage.dropUnread();
            Thread.sleep(BEAT.toMillis());
        }
    }

    private void send(String device, String topic, String text) {
        attempt(device + " on " + topic, () -> stage.actor(device).publish(topic, text));
    }

    /** Whoever is at the console may block or delete anything, so a failure is told once and is no fault. */
    private void attempt(String what, Runnable step) {
        try {
            step.run();
            if (failing.remove(what)) {
                narrator.say(what + " works again");
            }
        } catch (RuntimeException e) {
            if (failing.add(what)) {
                narrator.say(what + ": " + e.getMessage());
            }
        }
    }
}
