package org.ubipri.prisec.keys.spi.access;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.site.Role;
import org.ubipri.prisec.suite.Suite;

/**
 * Which readers can open what some writers seal, noted before a change. Readers with the same suites fare alike, so
 * thousands of them are as quick to judge as one.
 */
public final class Audience {
    public record Reader(String device, String channel) {}

    private record Group(Channel channel, Set<Suite> suites) {}

    private record Served(String writer, Group readers) {}

    private final List<Served> served = new ArrayList<>();

    public Audience(Rights before, Collection<String> writers) {
        for (Channel channel : before.channels()) {
            for (Set<Suite> suites : before.narrowReaderSuites(channel)) {
                Group readers = new Group(channel, suites);
                for (String writer : writers) {
                    if (before.accessOf(writer)
                            .filter(known -> before.can(Role.WRITER, known, channel))
                            .filter(known -> before.serves(channel, known, suites))
                            .isPresent()) {
                        served.add(new Served(writer, readers));
                    }
                }
            }
        }
    }

    /** Those that keep their right, and can no longer open what one of the writers goes on sealing. */
    public List<Reader> lostUnder(Rights after) {
        Set<Group> groups = new HashSet<>();
        for (Served pair : served) {
            Channel channel = pair.readers().channel();
            after.accessOf(pair.writer())
                    .filter(writer -> after.can(Role.WRITER, writer, channel))
                    .filter(writer ->
                            !after.serves(channel, writer, pair.readers().suites()))
                    .ifPresent(writer -> groups.add(pair.readers()));
        }
        List<Reader> lost = new ArrayList<>();
        for (Group group : groups) {
            for (String id : after.devicesAround(group.channel())) {
                DeviceAccess device = after.accessOf(id).orElseThrow();
                if (device.is(Role.READER, group.channel()) && device.suites().equals(group.suites())) {
                    lost.add(new Reader(id, group.channel().id()));
                }
            }
        }
        return lost;
    }
}
