package org.ubipri.prisec.cli.demo;

import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/** What the devices do after the story, so that the console has something to show. It goes on whatever is refused. */
final class BackgroundTraffic {
    private static final Duration PAUSE = Duration.ofSeconds(2);
    private static final int STEPS_PER_ROUND = 15;
    private static final String GUEST = "environments/apartment/users/guest";

    private final DemoSite site;
    private final DemoOutput output;
    private final Set<String> failing = new HashSet<>();

    BackgroundTraffic(DemoSite site, DemoOutput output) {
        this.site = site;
        this.output = output;
    }

    /** It never returns. */
    void play() throws InterruptedException {
        for (int step = 0; ; step = (step + 1) % STEPS_PER_ROUND) {
            send("thermometer", "apartment/thermometer/temperature", "21." + step % 10 + " C");
            switch (step) {
                case 0 -> attempt("the guest's entry", () -> site.rest.put(GUEST, "{\"level\": \"GUEST\"}"));
                case 2 -> send("guest-phone", "apartment/guest-phone/note", "I am back");
                case 4 -> send("owner-phone", "apartment/lock/commands", "unlock");
                case 6 -> send("visitor-phone", "apartment/visitor-phone/note", "let me in");
                case 8 -> send("owner-phone", "theatre/owner-phone/ticket", "row F, seat 12");
                case 10 -> attempt("the guest's exit", () -> site.rest.delete(GUEST));
                case 12 -> send("owner-phone", "next-door/owner-phone/bell", "ding dong");
                default -> {}
            }
            site.dropUnread();
            Thread.sleep(PAUSE.toMillis());
        }
    }

    private void send(String device, String topic, String text) {
        attempt(device + " on " + topic, () -> site.device(device).publish(topic, text));
    }

    /** Whoever is at the console may block or delete anything, so a failure is told once and is no fault. */
    private void attempt(String what, Runnable action) {
        try {
            action.run();
            if (failing.remove(what)) {
                output.say(what + " works again");
            }
        } catch (RuntimeException e) {
            if (failing.add(what)) {
                output.say(what + ": " + e.getMessage());
            }
        }
    }
}
