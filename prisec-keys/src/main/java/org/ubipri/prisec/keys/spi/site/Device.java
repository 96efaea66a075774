package org.ubipri.prisec.keys.spi.site;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.spi.ProfileFormat;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Names;
import org.ubipri.prisec.spi.topics.Ids;
import org.ubipri.prisec.spi.topics.LinkTopics;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.suite.Suite;

/**
 * A device as an operator describes it.
 *
 * @param profile while it is awaited, a stand-in that has every suite
 * @param suites narrows the profile's; null leaves them as they are
 * @param reportTopic where the gateway publishes its reports; null for a device that sends none
 */
public record Device(
        String id,
        DeviceProfile profile,
        @Nullable String owner,
        @Nullable Set<Suite> suites,
        @Nullable String reportTopic,
        ProfileSource profileSource) {
    private static final String AUTO = "auto";

    /** Others may write to a device before it enrols, and selection needs some profile for every addressee. */
    private static final DeviceProfile STAND_IN =
            DeviceProfile.parse("{\"architecture\": \"armv8\", \"aesInstructions\": false}");

    /** The names are stored. */
    public enum ProfileSource {
        /** The operator named the profile, and no enrolment changes it. */
        GIVEN,
        /** The profile is {@code auto}, and the device has yet to enrol. Such a device has no credentials. */
        AWAITED,
        /** It was {@code auto}, and the next enrolment replaces it again. */
        REPORTED
    }

    public Device(
            String id,
            DeviceProfile profile,
            @Nullable String owner,
            @Nullable Set<Suite> suites,
            @Nullable String reportTopic) {
        this(id, profile, owner, suites, reportTopic, ProfileSource.GIVEN);
    }

    /** Reads what {@link #toDocument} gives. */
    public static Device read(String id, Fields fields) {
        onlyKnown(fields);
        boolean reported = fields.optional("profileReported", fields::flag).orElse(false);
        ProfileSource named = reported ? ProfileSource.REPORTED : ProfileSource.GIVEN;
        Device device = new Device(
                Ids.ofDocument(id, fields),
                fields.value("profile", Device::readProfile),
                fields.optionalParsed("owner", Ids::check).orElse(null),
                SuiteLists.read(fields),
                fields.optionalParsed("reportTopic", Device::checkReportTopic).orElse(null),
                fields.value("profile", Device::isAuto) ? ProfileSource.AWAITED : named);
        SuiteLists.requireAnyOf(device.profile.suites(), device.suites);
        return device;
    }

    /** For a document that must name its own id. */
    public static Device read(Fields fields) {
        return read(onlyKnown(fields).parsed("id", Ids::check), fields);
    }

    private static Fields onlyKnown(Fields fields) {
        return fields.only("id", "profile", "profileReported", "owner", "suites", "reportTopic");
    }

    /** Reads what {@link #profileDocument} gives. */
    public static DeviceProfile readProfile(Object document) {
        return isAuto(document) ? STAND_IN : ProfileFormat.read(document);
    }

    public boolean awaitsProfile() {
        return profileSource == ProfileSource.AWAITED;
    }

    public DeviceProfile narrowedProfile() {
        return suites == null ? profile : profile.withSuites(suites);
    }

    /** As {@link #narrowedProfile}, for a choice that must not rest on the stand-in. */
    public DeviceProfile knownProfile() {
        if (awaitsProfile()) {
            throw new PrisecException(
                    Reason.NO_SUITE,
                    "the profile of " + id + " is auto, and it has not reported one; enrol it with a code, or name"
                            + " its profile");
        }
        return narrowedProfile();
    }

    public Device reporting(DeviceProfile reported) {
        SuiteLists.requireAnyOf(reported.suites(), suites);
        return new Device(id, reported, owner, suites, reportTopic, ProfileSource.REPORTED);
    }

    /** Saying {@code auto} again, as a site file does each time, must not take away the profile that is in use. */
    public Device replacing(Device stored, boolean hasCredentials) {
        return awaitsProfile() && (hasCredentials || stored.profileSource == ProfileSource.REPORTED)
                ? reporting(stored.profile)
                : this;
    }

    public Device withoutOwner() {
        return new Device(id, profile, null, suites, reportTopic, profileSource);
    }

    public Object profileDocument() {
        return awaitsProfile() ? AUTO : ProfileFormat.write(profile);
    }

    public Map<String, Object> toDocument() {
        Map<String, Object> document = new LinkedHashMap<>();
        document.put("id", id);
        document.put("profile", profileDocument());
        if (profileSource == ProfileSource.REPORTED) {
            document.put("profileReported", true);
        }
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

    private static boolean isAuto(Object profile) {
        return profile instanceof String name && Names.fold(name).equals(AUTO);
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
