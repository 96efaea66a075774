package org.ubipri.prisec.spring.autoconfigure;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spring.internal.client.BackgroundClient;
import org.ubipri.prisec.spring.internal.listener.ListenerContainer;

/**
 * What is wrong at one moment, for the health indicator and the gauge.
 *
 * @param fault that of the connection
 * @param refusals by the listeners' filters. A fault of the connection counts for each
 */
record ClientStatus(Optional<PrisecException> fault, Map<String, Optional<Reason>> refusals) {
    static ClientStatus of(PrisecClient client, ListenerContainer listeners) {
        Optional<PrisecException> fault = BackgroundClient.faultOf(client);
        Map<String, Optional<Reason>> refusals = new LinkedHashMap<>();
        listeners
                .subscriptions()
                .forEach(each -> refusals.put(
                        each.filter(), fault.map(PrisecException::reason).or(each::refusal)));
        return new ClientStatus(fault, refusals);
    }

    /** The first thing to mend. */
    Optional<PrisecException> problem() {
        return fault.or(() -> refusals.entrySet().stream()
                .flatMap(entry -> entry.getValue().map(reason -> refusalOf(entry.getKey(), reason)).stream())
                .findFirst());
    }

    private static PrisecException refusalOf(String filter, Reason reason) {
        return new PrisecException(reason, "cannot subscribe to " + Text.quote(filter) + ": " + reason.explanation());
    }
}
