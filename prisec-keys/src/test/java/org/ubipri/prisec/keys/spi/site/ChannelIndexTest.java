package org.ubipri.prisec.keys.spi.site;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** After every change, the index must find what a pass over all channels does. */
class ChannelIndexTest {
    private static final List<String> PLACES = List.of("home", "shed");
    private static final List<String> ENTRIES = List.of("phone", "ana", "bo", Group.listEntry("staff"));
    private static final List<AccessLevel> LEVELS = List.of(AccessLevel.values());

    private final Random random = new Random(1);
    private final Map<String, Channel> all = new TreeMap<>();
    private final ChannelIndex index = new ChannelIndex();

    @Test
    void findsByTopic() {
        afterEachChange(() -> {
            String topic = path(List.of("a", "b", ""));
            TopicFilter filter = TopicFilter.parse(path(List.of("a", "b", "+")) + oneOf(List.of("", "/#")));
            Channel newcomer = channel();

            assertThat(index.ofTopic(topic).stream())
                    .isEqualTo(where(channel -> channel.topic().all().matches(topic)));
            assertThat(index.overlapping(filter))
                    .isEqualTo(where(channel -> channel.topic().all().overlaps(filter)));
            assertThat(index.inTheWayOf(newcomer))
                    .isEqualTo(where(newcomer::overlaps).stream().findFirst());
        });
    }

    @Test
    void findsByEnvironmentAndListEntry() {
        afterEachChange(() -> {
            String entry = oneOf(ENTRIES);

            assertThat(index.in("home"))
                    .isEqualTo(where(channel -> channel.environment().equals("home")));
            assertThat(index.listing(entry))
                    .isEqualTo(
                            where(channel -> channel.lists(Role.READER, entry) || channel.lists(Role.WRITER, entry)));
        });
    }

    @Test
    void agreesWithADevicesRights() {
        afterEachChange(() -> {
            DeviceAccess one = device();
            DeviceAccess other = device();

            for (Role role : Role.values()) {
                assertThat(index.withRole(role, one)).isEqualTo(where(channel -> one.is(role, channel)));
                assertThat(index.givesMore(role, one, other))
                        .isEqualTo(!where(channel -> one.is(role, channel) && !other.is(role, channel))
                                .isEmpty());
            }
            assertThat(index.admits(one))
                    .isEqualTo(!where(channel -> one.is(Role.READER, channel) || one.is(Role.WRITER, channel))
                            .isEmpty());
        });
    }

    private void afterEachChange(Runnable check) {
        for (int i = 0; i < 3000; i++) {
            Channel channel = channel();
            if (random.nextInt(4) > 0 && where(channel::overlaps).isEmpty()) {
                all.put(channel.id(), channel);
                index.put(channel);
            } else {
                all.remove(channel.id());
                index.remove(channel.id());
            }
            check.run();
        }
    }

    private List<Channel> where(Predicate<Channel> wanted) {
        return all.values().stream().filter(wanted).toList();
    }

    private Channel channel() {
        String start = path(List.of("a", "b", "+"));
        String end = oneOf(List.of("", "/#", "/{writer}", "/{path}/b"));
        Map<String, Object> fields =
                new HashMap<>(Map.of("environment", oneOf(PLACES), "topic", start + end, "kind", "events"));
        if (end.equals("/#") && random.nextBoolean()) {
            fields.put("except", List.of(start + "/a/#"));
        }
        for (String role : List.of("write", "read")) {
            fields.put(role, oneOf(List.of("GUEST", "BASIC", "ADMIN")));
        }
        for (String list : List.of("writers", "readers")) {
            if (random.nextBoolean()) {
                fields.put(list, List.of(oneOf(ENTRIES), oneOf(ENTRIES)));
            }
        }
        return Channel.read("c" + random.nextInt(12), Fields.of(fields));
    }

    private DeviceAccess device() {
        Device device = Device.read(
                oneOf(List.of("phone", "lamp")),
                Fields.of(oneOf(List.of(Map.of("profile", "esp32"), Map.of("profile", "esp32", "owner", "ana")))));
        Map<String, Presence> levels = new HashMap<>();
        for (String place : List.of(oneOf(PLACES), oneOf(PLACES))) {
            levels.put(
                    place, Presence.standing(place, Presence.Subject.device(device.id()), oneOf(LEVELS), Hours.ALWAYS));
        }
        return new DeviceAccess(
                device, null, random.nextInt(8) > 0, oneOf(List.of(List.of(), List.of("staff"))), levels);
    }

    private String path(List<String> segments) {
        return Stream.generate(() -> "/" + oneOf(segments))
                .limit(random.nextInt(4))
                .collect(Collectors.joining("", oneOf(List.of("x", "y")), ""));
    }

    private <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
