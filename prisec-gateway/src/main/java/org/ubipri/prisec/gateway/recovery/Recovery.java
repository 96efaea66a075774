package org.ubipri.prisec.gateway.recovery;

import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.ubipri.prisec.gateway.storage.rollback.ChangeLog;
import org.ubipri.prisec.gateway.storage.rollback.Mark;
import org.ubipri.prisec.gateway.storage.sql.Counters;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.tokens.TokenService;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.spi.ModuleApi;
import org.ubipri.prisec.spi.text.Text;

/**
 * Makes an earlier state safe against all that a gateway may have done afterwards: no key is written under again, and no
 * key id, device number or slot is given out twice.
 *
 * @param oscoreDevices those whose OSCORE contexts were dropped, since their replay windows are out of date
 * @param revokedAgain a line for each kind of access whose end had been lost
 * @param lostChanges a line for each other change that is known to be lost, oldest first
 */
@ModuleApi
public record Recovery(
        int keysRetired, List<String> oscoreDevices, List<String> revokedAgain, List<String> lostChanges) {
    /** Several times what a gateway can reach. A larger step would only lengthen every header. */
    private static final long KEY_IDS_PER_SECOND = 50_000;

    private static final long DEVICE_NUMBERS_PER_SECOND = 10;

    /** For bursts, and for clocks that differ. */
    private static final long KEY_ID_MARGIN = 1 << 30;

    private static final long DEVICE_NUMBER_MARGIN = 1 << 19;

    /** Ids go well past the marks too, since another gateway may have come further than these. */
    static Recovery advanceCounters(Sql sql, Duration age, List<Mark> marks) {
        long lastKeyId = Counters.lastKeyId(sql);
        long lastDeviceNumber = Counters.DEVICE_NUMBER.get(sql);
        for (Mark mark : marks) {
            lastKeyId = Math.max(lastKeyId, mark.lastKeyId());
            lastDeviceNumber = Math.max(lastDeviceNumber, mark.lastDeviceNumber());
        }
        Counters.RESTORED_KEY_ID.set(sql, lastKeyId);
        Counters.KEY_ID.set(sql, lastKeyId + keyIdStep(age));
        Counters.DEVICE_NUMBER.set(sql, lastDeviceNumber + deviceNumberStep(age));
        // Made due, so that the key service retires them by its own rules even if this process ends here.
        long now = System.currentTimeMillis();
        int retired = sql.update(
                "UPDATE message_keys SET retires_at = LEAST(retires_at, ?), due_at = LEAST(due_at, ?), cause = ?"
                        + " WHERE state = 'ACTIVE'",
                now,
                now,
                Key.Cause.RESTORED);
        List<String> oscore = sql.texts("SELECT device FROM oscore_contexts ORDER BY device");
        sql.update("DELETE FROM oscore_contexts");
        return new Recovery(retired, oscore, List.of(), List.of());
    }

    /**
     * Takes access away again. What else was lost needs the operator's judgement, and goes into the trail.
     *
     * @param savedAt the time of the state that is taken up
     */
    Recovery repeating(List<ChangeLog.Entry> lost, Instant savedAt, Site site) {
        List<String> revoked = new ArrayList<>();
        List<String> others = new ArrayList<>();
        for (ChangeLog.Entry change : lost) {
            if (change.isRevocation()) {
                revokeAgain(change, site).ifPresent(revoked::add);
            } else {
                String subject = Optional.ofNullable(change.device())
                        .or(() -> Optional.ofNullable(change.channel()))
                        .map(id -> " " + id)
                        .orElse("");
                String line = change.time().truncatedTo(ChronoUnit.SECONDS) + " " + change.code() + subject + ": "
                        + Text.printable(change.detail());
                site.audit(ChangeLog.CHANGE_LOST, change.device(), change.channel(), line);
                others.add(line);
            }
        }
        // An earlier deletion has been dealt with before, and what it names may have been made anew since.
        revoked.addAll(LostRestrictions.restrictAgain(
                lost.stream().filter(change -> !change.time().isBefore(savedAt)).toList(), site));
        LostMemberships memberships = new LostMemberships(lost, site);
        revoked.addAll(memberships.removeAgain());
        revoked.addAll(LostLevels.lowerAgain(lost, memberships, site));
        revoked.addAll(memberships.blockAgain());
        return new Recovery(keysRetired, oscoreDevices, revoked, others);
    }

    /** Only the very credentials or token that was revoked, which the detail names, and never a later one. */
    private static Optional<String> revokeAgain(ChangeLog.Entry change, Site site) {
        String device = change.device();
        if (change.code().equals(ChangeLog.CREDENTIALS_REVOKED) && device != null) {
            return site.credentials().revokeAgain(device, change.detail())
                    ? Optional.of("the credentials of " + device)
                    : Optional.empty();
        }
        String token = change.detail().split(" ", 2)[0];
        return TokenService.revoke(site, token)
                ? Optional.of("the token " + Text.printable(change.detail()))
                : Optional.empty();
    }

    /**
     * Grows with the age alone, so that a second restore of one backup lands past the ids of the first: a reader that has
     * forgotten a key refuses those with lower ids. Only chance can help where the clock is behind the backup.
     */
    static long keyIdStep(Duration age) {
        return KEY_ID_MARGIN
                + (age.isNegative()
                        ? new SecureRandom().nextLong(KEY_ID_MARGIN)
                        : age.toMillis() * KEY_IDS_PER_SECOND / 1000);
    }

    /** Numbers need only differ, and one enrolment can take thousands at once, so chance keeps two restores apart. */
    private static long deviceNumberStep(Duration age) {
        return DEVICE_NUMBER_MARGIN
                + Math.max(0, age.toSeconds()) * DEVICE_NUMBERS_PER_SECOND
                + new SecureRandom().nextLong(DEVICE_NUMBER_MARGIN);
    }
}
