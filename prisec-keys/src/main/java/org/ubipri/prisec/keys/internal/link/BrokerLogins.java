package org.ubipri.prisec.keys.internal.link;

import java.util.Optional;
import java.util.function.Predicate;
import org.ubipri.prisec.keys.internal.lifecycle.TransactionRunner;
import org.ubipri.prisec.keys.spi.link.Passwords;
import org.ubipri.prisec.keys.spi.site.LinkState;
import org.ubipri.prisec.keys.spi.site.LinkState.Stage;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.keys.spi.store.Store.LockPlan;

/** Checks the MQTT passwords of devices. A login counts as a use of the credentials. */
public final class BrokerLogins {
    private BrokerLogins() {}

    public static boolean admit(Store store, TransactionRunner transactions, String device, String password) {
        Optional<LinkState> found = store.transact(LockPlan.READ, records -> linkWith(records, device, password));
        if (found.isEmpty() || found.get().stage() == Stage.CURRENT) {
            return found.isPresent();
        }
        return transactions.run(tx -> linkWith(tx.records(), device, password)
                .map(link -> FirstUse.note(tx, link))
                .isPresent());
    }

    private static Optional<LinkState> linkWith(Store.Transaction records, String device, String password) {
        Predicate<LinkState> fits =
                link -> Passwords.matches(password, records.secretsOf(link).passwordHash());
        return records.linkOf(device)
                .filter(fits)
                .or(() -> records.linksOf(device).stream()
                        .filter(link -> link.stage() == Stage.NEXT)
                        .filter(fits)
                        .findFirst());
    }
}
