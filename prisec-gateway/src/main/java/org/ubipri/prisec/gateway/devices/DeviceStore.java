package org.ubipri.prisec.gateway.devices;

import java.util.List;
import java.util.Optional;
import org.ubipri.prisec.gateway.storage.sql.Select;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.web.request.Page;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.site.Device;

/** What REST needs of the table of devices beyond the key service's records. */
final class DeviceStore {
    private DeviceStore() {}

    static List<Device> list(Site site, Optional<String> owner, List<Select.Condition> more, Page page) {
        return new Select("SELECT id FROM devices")
                .where("owner = ?", owner)
                .and(more)
                .and("id > ?", page.after())
                .first(
                        page.toFetch(),
                        owner.isPresent() ? "owner, id" : "id",
                        Sql.of(site.records()),
                        row -> site.requireDevice(row.text("id")));
    }

    /** It is forgotten when the device gets credentials. */
    static void setEnrollingToken(Site site, String device, String token) {
        Sql.of(site.records()).update("UPDATE devices SET enrolling_token = ? WHERE id = ?", token, device);
    }

    static boolean hasEnrollingToken(Site site, String device, String token) {
        return Sql.of(site.records())
                .exists("SELECT id FROM devices WHERE id = ? AND enrolling_token = ?", device, token);
    }
}
