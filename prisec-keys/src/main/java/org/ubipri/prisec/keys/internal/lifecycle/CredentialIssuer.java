package org.ubipri.prisec.keys.internal.lifecycle;

import java.util.Optional;
import org.ubipri.prisec.keys.spi.link.Passwords;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.LinkState;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.store.OscoreRecords;
import org.ubipri.prisec.keys.spi.store.SiteRecords.LinkSecrets;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.selection.spi.LinkSuite;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.suite.Suite;

/** Issues and revokes a device's link credentials and its OSCORE context. Keys follow each change at once. */
public final class CredentialIssuer {
    private final KeyTransaction tx;
    private final Store.Transaction records;
    private final Rekeying rekeying;

    public CredentialIssuer(KeyTransaction tx, Rekeying rekeying) {
        this.tx = tx;
        this.records = tx.records();
        this.rekeying = rekeying;
    }

    public DeviceSecrets issueLink(Device device) {
        String id = device.id();
        Suite suite = LinkSuite.choose(tx.site().selector().policy(), device.narrowedProfile());
        revokeLink(id);
        LinkState link = new LinkState(id, records.takeDeviceNumber(), suite, false);
        KeyMaterial upKey = KeyMaterial.random(suite.keyBits());
        KeyMaterial downKey = KeyMaterial.random(suite.keyBits());
        String password = Passwords.random();
        tx.audit("CREDENTIALS_ISSUED", id, null, "number " + link.number() + " in " + suite);
        rekeying.beforeChanging(Subject.device(id));
        records.addLink(link, new LinkSecrets(upKey, downKey, Passwords.hash(password)));
        rekeying.apply();
        return new DeviceSecrets(id, link.number(), suite, upKey, downKey, password);
    }

    public OscoreRecords.Keyed issueOscore(Device device, Suite suite) {
        String id = device.id();
        revokeOscore(id);
        OscoreRecords.Keyed keyed = OscoreRecords.Keyed.random(id, records.takeDeviceNumber(), suite);
        tx.audit("OSCORE_ISSUED", id, null, "number " + keyed.context().number() + " in " + suite);
        rekeying.beforeChanging(Subject.device(id));
        records.oscore().add(keyed);
        rekeying.apply();
        return keyed;
    }

    public boolean revokeLink(String id) {
        Optional<LinkState> link = records.linkOf(id);
        link.ifPresent(ended -> {
            revoke("CREDENTIALS_REVOKED", id, ended.number(), () -> records.deleteLink(ended));
            tx.notices().loggedOut(id);
        });
        return link.isPresent();
    }

    public boolean revokeOscore(String id) {
        Optional<OscoreRecords.Context> context = records.oscore().of(id);
        context.ifPresent(ended -> revoke(
                "OSCORE_REVOKED", id, ended.number(), () -> records.oscore().delete(ended)));
        return context.isPresent();
    }

    private void revoke(String code, String device, long number, Runnable delete) {
        tx.audit(code, device, null, "number " + number);
        rekeying.beforeRevoking(device);
        delete.run();
        rekeying.apply();
    }
}
