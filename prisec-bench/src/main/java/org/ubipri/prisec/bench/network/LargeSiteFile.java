package org.ubipri.prisec.bench.network;

/**
 * A site file with a channel for every ten devices, all in one environment, which is the worst case for {@code apply}.
 * Every device may write on every channel. Each channel has two of its ten devices for readers, and a hub reads them all.
 */
record LargeSiteFile(int devices) {
    static final String HUB = "hub";
    static final int DEVICES_PER_CHANNEL = 10;

    static String nameOf(int device) {
        return "meter-" + device;
    }

    static String topicOf(int device) {
        return "line/" + device / DEVICES_PER_CHANNEL + "/" + nameOf(device);
    }

    /** The first of the devices that read this one's channel. */
    static int readerOf(int device) {
        return device - device % DEVICES_PER_CHANNEL;
    }

    int channels() {
        return devices / DEVICES_PER_CHANNEL;
    }

    String first() {
        return yaml(false);
    }

    /** A tenth of the devices are gone, a tenth blocked and a tenth given an owner, and half the channels lose a reader. */
    String changed() {
        return yaml(true);
    }

    private String yaml(boolean changed) {
        StringBuilder levels = new StringBuilder("      " + HUB + ": ADMIN\n");
        StringBuilder list = new StringBuilder("  " + HUB + ": {profile: " + SeededSite.PROFILE_ID + "}\n");
        for (int device = 0; device < devices; device++) {
            int place = changed ? device % DEVICES_PER_CHANNEL : 0;
            if (place != 9) {
                levels.append("      %s: %s\n".formatted(nameOf(device), place == 8 ? "BLOCKED" : "BASIC"));
                list.append("  %s: {profile: esp32%s}\n"
                        .formatted(nameOf(device), place == 7 ? ", owner: user-" + device : ""));
            }
        }
        StringBuilder channels = new StringBuilder();
        for (int channel = 0; channel < channels(); channel++) {
            int first = channel * DEVICES_PER_CHANNEL;
            String readers = HUB + ", " + nameOf(first + 1) + (changed && channel % 2 == 0 ? "" : ", " + nameOf(first));
            channels.append(
                    ("  line-%1$s: {environment: plant, topic: 'line/%1$s/{writer}', kind: events, write: BASIC,"
                                    + " read: BASIC, readers: [%2$s]}\n")
                            .formatted(channel, readers));
        }
        return "environments:\n  plant:\n    type: PRIVATE\n    devices:\n" + levels + "devices:\n" + list
                + "channels:\n" + channels;
    }
}
