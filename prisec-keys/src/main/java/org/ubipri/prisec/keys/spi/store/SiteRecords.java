package org.ubipri.prisec.keys.spi.store;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.ChannelIndex;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.keys.spi.site.LinkState;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.selection.Calibration;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.Policy;
import org.ubipri.prisec.spi.crypto.KeyMaterial;

/** What operators and UbiPri have told the key service. Lists are in the order of their ids. */
public interface SiteRecords {
    /** The secrets of a link. The password is random and long, so a plain SHA-256 hides it. */
    record LinkSecrets(KeyMaterial upKey, KeyMaterial downKey, byte[] passwordHash) {}

    /** A policy and how many have been saved up to it; the default policy is version 0. */
    record VersionedPolicy(long version, Policy policy) {}

    /** What a calibration was measured for: one device, or every device with a built-in profile. */
    record Calibrated(boolean isProfile, String id) {
        /** Those whose calibrations count for a device. Each lies over the one before it. */
        public static List<Calibrated> layersOf(DeviceProfile profile, Optional<String> device) {
            List<Calibrated> layers = new ArrayList<>();
            profile.base().ifPresent(id -> layers.add(new Calibrated(true, id)));
            device.ifPresent(id -> layers.add(new Calibrated(false, id)));
            return layers;
        }
    }

    VersionedPolicy policy();

    /** Saves the next version. */
    void savePolicy(Policy policy, String actor);

    Optional<Calibration> calibration(Calibrated subject);

    void putCalibration(Calibrated subject, Calibration calibration);

    void deleteCalibration(Calibrated subject);

    Optional<Environment> environment(String id);

    List<Environment> environments();

    void putEnvironment(Environment environment);

    void deleteEnvironment(String id);

    Optional<Channel> channel(String id);

    /** Asked for on most requests, so a store should keep them in memory. Later writes leave the result as it is. */
    Collection<Channel> channels();

    /** The same channels. It follows later writes, and only the store may change it. */
    ChannelIndex channelIndex();

    void putChannel(Channel channel);

    /** With its readerships and its counted listeners. */
    void deleteChannel(String id);

    Optional<Device> device(String id);

    /** Up to {@code limit} devices whose ids follow {@code afterId}; the empty string comes before all. */
    List<Device> devices(String afterId, int limit);

    List<String> devicesOwnedBy(String user);

    void putDevice(Device device);

    void deleteDevice(String id);

    /** Remembers that keys below {@code nextKeyId} are from before the next device of this id. */
    void noteDeletion(String device, long nextKeyId);

    /** As it was last noted, or 0. */
    long nextKeyIdAtDeletionOf(String device);

    GroupRecords groups();

    HoursRecords hours();

    List<Presence> presencesOf(Subject subject);

    List<Presence> presencesIn(String environment);

    List<Presence> presencesEndedBy(long now);

    void putPresence(Presence presence);

    void deletePresence(String environment, Subject subject);

    /** A number from 1 that this store has never given before. */
    default long takeDeviceNumber() {
        return takeDeviceNumbers(1);
    }

    /** The first of this many such numbers in a row. */
    long takeDeviceNumbers(int count);

    /** The highest that it has given, or 0. */
    long lastDeviceNumber();

    /** Its current one. */
    Optional<LinkState> linkOf(String device);

    /** At every stage, the newest first. */
    List<LinkState> linksOf(String device);

    Optional<LinkState> linkNumbered(long number);

    /** Of a link that exists. */
    LinkSecrets secretsOf(LinkState link);

    void addLink(LinkState link, LinkSecrets secrets);

    /** Saves its battery state, its abilities, what its client has declared, and its stage. */
    void updateLink(LinkState link);

    /** With its secrets, its runs and what is kept of its reports. */
    void deleteLink(LinkState link);

    /** Whether the device has an enrolment code that can still be used. Only a gateway's store has codes. */
    default boolean hasOpenEnrolment(String device, long now) {
        return false;
    }

    default void deleteEnrolment(String device) {}
}
