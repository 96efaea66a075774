package org.ubipri.prisec.keys.internal;

import java.util.List;
import java.util.Optional;
import org.ubipri.prisec.access.internal.Channel;
import org.ubipri.prisec.access.internal.Presence;
import org.ubipri.prisec.access.internal.Role;
import org.ubipri.prisec.access.internal.Standing;
import org.ubipri.prisec.suite.Suite;

/** What devices can do on whole channels. It stands only until the next change. */
public final class Rights {
    private final Turn turn;
    private final SuiteChoice choice;

    Rights(Turn turn) {
        this.turn = turn;
        this.choice = new SuiteChoice(turn);
    }

    public Optional<Standing> standing(String device) {
        return turn.standing(device);
    }

    public List<String> devicesOf(Presence.Subject subject) {
        return turn.devicesOf(subject);
    }

    /** That of its newest active key on the channel, or else of its next. Empty if it cannot write there. */
    public Optional<Suite> writingSuite(Standing device, Channel channel) {
        if (!device.is(Role.WRITER, channel)) {
            return Optional.empty();
        }
        Optional<Suite> inUse = turn.records().activeKeysOf(device.id()).stream()
                .filter(key -> key.channel().id().equals(channel.id()))
                .map(Key::suite)
                .reduce((older, newer) -> newer);
        return inUse.isPresent()
                ? inUse
                : choice.suiteFor(channel, device, channel.topic().topicsOf(Role.WRITER, device.id()), 0);
    }

    public boolean can(Role role, Standing device, Channel channel) {
        return role == Role.WRITER
                ? writingSuite(device, channel).isPresent()
                : device.is(role, channel)
                        && choice.canServe(channel, channel.topic().topicsOf(role, device.id()), device);
    }
}
