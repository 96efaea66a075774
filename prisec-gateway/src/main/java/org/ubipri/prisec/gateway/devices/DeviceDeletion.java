package org.ubipri.prisec.gateway.devices;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.ubipri.prisec.gateway.tokens.Token;
import org.ubipri.prisec.gateway.tokens.TokenService;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.keys.spi.DeviceRemoval;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.site.Role;
import org.ubipri.prisec.keys.spi.store.SiteRecords.Calibrated;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.spi.text.Text;

/**
 * Deletes a device, or says beforehand what would go with it.
 *
 * @param removals each has a {@code kind}, an {@code id} and, for people, a {@code detail}
 * @param warnings what stays, although it names the device
 */
public record DeviceDeletion(List<Resource> removals, List<String> warnings) {
    /** Takes it out of every token too, so that a later device of that id is not theirs to act for. */
    public static boolean delete(Site site, String id) {
        return delete(site, List.of(id));
    }

    /** Returns whether any of them existed. */
    public static boolean delete(Site site, List<String> ids) {
        boolean existed = site.deleteDevices(ids);
        if (existed) {
            TokenService.withdrawDevices(site, Set.copyOf(ids));
        }
        return existed;
    }

    /** It changes nothing. */
    public static DeviceDeletion preview(Site site, String id) {
        return previews(site).apply(id);
    }

    /** For many devices. The function is valid until the site changes. */
    public static Function<String, DeviceDeletion> previews(Site site) {
        Map<String, List<Token>> tokens = TokenService.byDevice(site);
        return id -> preview(site, id, tokens.getOrDefault(id, List.of()));
    }

    private static DeviceDeletion preview(Site site, String id, List<Token> tokens) {
        DeviceDeletion deletion = new DeviceDeletion(new ArrayList<>(), new ArrayList<>());

        deletion.noteItsOwn(site.records(), id);
        if (site.credentials().hasOpenCode(id)) {
            deletion.note("CREDENTIALS", id, "its enrolment code");
        }
        deletion.noteLists(site.records(), id);
        for (Token token : tokens) {
            String name = "the token " + Text.quote(token.name());
            if (token.scopes().size() == 1) {
                deletion.note("TOKEN", token.id(), name);
            } else {
                deletion.note("TOKEN_SCOPE", token.id(), "the scope device:" + id + " of " + name);
            }
        }
        return deletion;
    }

    private void noteItsOwn(Store.Transaction records, String id) {
        records.linkOf(id).ifPresent(link -> note("CREDENTIALS", id, "its credentials"));
        records.oscore().of(id).ifPresent(context -> note("OSCORE", id, "its OSCORE context"));
        records.calibration(new Calibrated(false, id)).ifPresent(any -> note("EVIDENCE", id, "its calibration"));
        for (Presence level : records.presencesOf(Subject.device(id))) {
            note("LEVEL", level.environment(), "its level " + level.level() + " in " + level.environment());
        }
    }

    private void noteLists(Store.Transaction records, String id) {
        boolean isUser = DeviceRemoval.isUser(id, records);
        for (Channel channel : records.channelIndex().listing(id)) {
            for (Role role : Role.values()) {
                String list = (role == Role.READER ? "the readers" : "the writers") + " of channel " + channel.id();
                if (channel.lists(role, id) && isUser) {
                    warnings.add(id + " is also a user, so it stays among " + list);
                } else if (channel.lists(role, id)) {
                    boolean last = Set.of(id).equals(channel.listed(role));
                    note(
                            role.name(),
                            channel.id(),
                            "its place among " + list + (last ? ", which then admit nobody" : ""));
                }
            }
        }
    }

    private void note(String kind, String id, String detail) {
        removals.add(new Resource().with("kind", kind).with("id", id).with("detail", detail));
    }
}
