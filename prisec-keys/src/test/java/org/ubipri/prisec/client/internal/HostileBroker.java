package org.ubipri.prisec.client.internal;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.ubipri.prisec.client.internal.Simulation.Sent;
import org.ubipri.prisec.keys.spi.link.LinkService;

/** The broker of a {@link RandomHistory}. It can replay at any time, and now and then also drops and delays. */
final class HostileBroker {
    /** Longer than the tolerance, and shorter than a writer's timeout. */
    private static final long STALL_MILLIS = 9000;

    private static final int LONGEST_DELAY_MILLIS = 12_000;

    private final Random random;
    private final Simulation home;
    private final Oracle oracle;
    private final ObservedLink link;
    private final List<Runnable> replies = new ArrayList<>();
    private boolean disrupting;

    HostileBroker(Random random, Simulation home, Oracle oracle, ObservedLink link) {
        this.link = link;
        this.random = random;
        this.home = home;
        this.oracle = oracle;
    }

    /** While it is, honest messages need not arrive. */
    boolean isDisrupting() {
        return disrupting;
    }

    void record(LinkService.Answer answer) {
        replies.add(() -> home.down(answer.device(), answer.reply()));
    }

    void disrupt() {
        disrupting = true;
        oracle.lagMillis = Oracle.LEASE_MILLIS;
        home.hintsFlow = random.nextInt(3) == 0;
        home.losesMessage = () -> random.nextInt(4) == 0;
        int trouble = random.nextInt(3);
        if (trouble == 1) {
            home.losesLinkFrame = () -> random.nextInt(3) == 0;
        } else if (trouble == 2) {
            home.upDelay = () -> random.nextInt(3) == 0 ? random.nextInt(LONGEST_DELAY_MILLIS) : 0;
            home.downDelay = home.upDelay;
        }
        // An answer that is later than its lease is of no use.
        oracle.delayMillis = trouble == 0 ? 0 : Oracle.LEASE_MILLIS;
    }

    /** Also waits until every lease and remembered refusal from the disruption is over. */
    void relent() {
        home.hintsFlow = true;
        home.losesMessage = () -> false;
        home.losesLinkFrame = () -> false;
        home.upDelay = () -> 0;
        home.downDelay = () -> 0;
        // A reader that never hears of a right that it has gained loses the first event under each older key.
        home.peers.forEach(peer -> peer.session.subscriptions.listenAgainToAll());
        for (int step = 0; step < 3; step++) {
            home.settle();
            home.pass(Oracle.LEASE_MILLIS / 2);
        }
        home.settle();
        disrupting = false;
        oracle.lagMillis = 0;
        oracle.delayMillis = 0;
    }

    /** Holds back all requests, or all replies, once. A client must then ask again, and lose nothing. */
    void stall(boolean requests, Runnable meanwhile) {
        long endsAt = home.now + STALL_MILLIS;
        home.upDelay = () -> requests ? endsAt - home.now : 0;
        home.downDelay = () -> requests ? 0 : endsAt - home.now;
        oracle.lagMillis = Oracle.LEASE_MILLIS;
        oracle.delayMillis = Deliveries.TOLERANCE_MILLIS;
        meanwhile.run();
        home.pass(Math.max(0, endsAt - home.now));
        home.settle();
        oracle.lagMillis = 0;
        oracle.delayMillis = 0;
    }

    /** Delivers a message at once, but its key only much later, and no renewal. Their lengths tell the requests apart. */
    void delayKeys(Runnable meanwhile) {
        long endsAt = home.now + 5000 + random.nextInt(40_000);
        disrupting = true;
        oracle.lagMillis = Oracle.LEASE_MILLIS;
        oracle.delayMillis = Oracle.LEASE_MILLIS;
        int sent = home.wire.size();
        home.losesLinkFrame = () -> home.wire.size() > sent && home.now < endsAt;
        meanwhile.run();
        link.losesRenewals = true;
        home.pass(Math.max(0, endsAt - home.now));
        home.settle();
        link.losesRenewals = false;
        relent();
    }

    /** Delivers what is published meanwhile only up to 50 seconds later. */
    void withhold(Runnable meanwhile) {
        int sent = home.wire.size();
        disrupting = true;
        home.losesMessage = () -> true;
        meanwhile.run();
        home.losesMessage = () -> false;
        disrupting = false;
        List<Sent> withheld = List.copyOf(home.wire.subList(sent, home.wire.size()));
        home.pass(random.nextInt(50_000));
        withheld.forEach(home::inject);
    }

    void replay() {
        if (oracle.delayMillis > 0 && random.nextInt(3) == 0) {
            replies.get(random.nextInt(replies.size())).run();
            home.settle();
        } else {
            anyMessage().ifPresent(home::inject);
        }
    }

    /** Sends the last messages on a topic again, in any order. */
    void replayTopic(String topic) {
        List<Sent> old = new ArrayList<>(home.wire);
        old.removeIf(sent -> !sent.topic().equals(topic));
        old = old.subList(Math.max(0, old.size() - 4), old.size());
        Collections.shuffle(old, random);
        old.forEach(home::broadcast);
        home.settle();
    }

    /** Mostly a recent one, whose key is still of use. */
    Optional<Sent> anyMessage() {
        int among = Math.min(home.wire.size(), random.nextInt(4) == 0 ? 60 : 6);
        return among == 0 ? Optional.empty() : Optional.of(home.wire.get(home.wire.size() - 1 - random.nextInt(among)));
    }
}
