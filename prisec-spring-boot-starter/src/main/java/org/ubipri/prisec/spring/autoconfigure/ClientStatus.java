package org.ubipri.prisec.spring.autoconfigure;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.springframework.aop.framework.AopProxyUtils;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spring.internal.client.BackgroundClient;
import org.ubipri.prisec.spring.internal.listener.ListenerContainer;

/**
 * What is wrong at one moment, for the health indicator and the gauge.
 *
 * @param tellsFaults false for the application's own implementation of the client, whose connection cannot be seen
 * @param fault that of the connection, or that the listeners are stopped
 * @param refusals by the listeners' filters. A fault counts for each
 */
record ClientStatus(boolean tellsFaults, Optional<PrisecException> fault, Map<String, Optional<Reason>> refusals) {
    static ClientStatus of(PrisecClient client, ListenerContainer listeners) {
        PrisecClient target = behindProxies(client);
        Optional<PrisecException> fault = BackgroundClient.faultOf(target).or(() -> faultOf(listeners));
        Map<String, Optional<Reason>> refusals = new LinkedHashMap<>();
        listeners
                .subscriptions()
                .forEach(each -> refusals.put(
                        each.filter(), fault.map(PrisecException::reason).or(each::refusal)));
        return new ClientStatus(BackgroundClient.tellsFaults(target), fault, refusals);
    }

    boolean isUp() {
        return tellsFaults && problem().isEmpty();
    }

    /** The first thing to mend. */
    Optional<PrisecException> problem() {
        return fault.or(() -> refusals.entrySet().stream()
                .flatMap(entry -> entry.getValue().map(reason -> refusalOf(entry.getKey(), reason)).stream())
                .findFirst());
    }

    private static PrisecClient behindProxies(PrisecClient client) {
        return AopProxyUtils.getSingletonTarget(client) instanceof PrisecClient target ? behindProxies(target) : client;
    }

    private static Optional<PrisecException> faultOf(ListenerContainer listeners) {
        return listeners.isRunning()
                ? Optional.empty()
                : Optional.of(new PrisecException(Reason.CLOSED, "the application is starting or has been stopped"));
    }

    private static PrisecException refusalOf(String filter, Reason reason) {
        return new PrisecException(reason, "cannot subscribe to " + Text.quote(filter) + ": " + reason.explanation());
    }
}
