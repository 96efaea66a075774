package org.ubipri.prisec.keys.spi.site;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.spi.ProfileFormat;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.topics.Ids;
import org.ubipri.prisec.spi.topics.LinkTopics;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.suite.Suite;

/**
 * A device as an operator describes it.
 *
 * @param suites narrows the profile's; null leaves them as they are
 * @param reportTopic where the gateway publishes its reports; null for a device that sends none
 */
public record Device(
        String id,
        DeviceProfile profile,
        @Nullable String owner,
        @Nullable Set<Suite> suites,
        @Nullable String reportTopic) {
    /** Reads what {@link #toDocument} gives. */
    public static Device read(String id, Fields fields) {
        fields.only("id", "profile", "owner", "suites", "reportTopic");
        Device device = new Device(
                Ids.ofDocument(id, fields),
                fields.value("profile", ProfileFormat::read),
                fields.optionalParsed("owner", Ids::check).orElse(null),
                SuiteLists.read(fields),
                fields.optionalParsed("reportTopic", Device::checkReportTopic).orElse(null));
        SuiteLists.requireAnyOf(device.profile.suites(), device.suites);
        return device;
    }

    public DeviceProfile narrowedProfile() {
        return suites == null ? profile : profile.withSuites(suites);
    }

    public Map<String, Object> toDocument() {
        Map<String, Object> document = new LinkedHashMap<>();
        document.put("id", id);
        document.put("profile", ProfileFormat.write(profile));
        if (owner != null) {
            document.put("owner", owner);
        }
        if (suites != null) {
            document.put("suites", SuiteLists.write(suites));
        }
        if (reportTopic != null) {
            document.put("reportTopic", reportTopic);
        }
        return document;
    }

    private static String checkReportTopic(String topic) {
        if (LinkTopics.ALL.matches(TopicFilter.checkTopic(topic))) {
            throw new InvalidInputException("prisec/# carries the devices' links; name a topic of a channel");
        }
        if (topic.contains("{writer}") || topic.contains("{reader}")) {
            throw new InvalidInputException(
                    "it is one topic, not a pattern; put an id in place of {writer} and {reader}");
        }
        return topic;
    }
}
