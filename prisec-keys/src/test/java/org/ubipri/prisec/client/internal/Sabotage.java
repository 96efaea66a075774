package org.ubipri.prisec.client.internal;

import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.RequestHeader;

/** The places where a {@link Fault} can falsify what the service or a client relies on. A new one changes nothing. */
final class Sabotage {
    /** One simple request and its answer. {@code key} is null unless a READ or RENEW names one. */
    record Exchange(DeviceSecrets asker, LinkRequest request, LinkReply reply, KnownKey key) {}

    /** In place of one method. {@code honest} calls the real one. */
    interface Substitute {
        Object call(Object[] arguments, Function<Object[], Object> honest);
    }

    UnaryOperator<LinkRequest> request = UnaryOperator.identity();

    /** Changes an answer before the oracle sees it, as if the service had given it. */
    Function<Exchange, LinkReply> inTheService = Exchange::reply;

    /** Changes an answer after the oracle has seen it, as if the client had misread it. */
    Function<Exchange, LinkReply> inTheClient = Exchange::reply;

    private final Map<String, Substitute> overrides = new HashMap<>();
    private RequestHeader asking;
    private Map<Long, DeviceSecrets> byNumber;

    /** {@code method} is one of the store's. */
    void override(String method, Substitute override) {
        overrides.put(method, override);
    }

    void falsify(String method, UnaryOperator<Object> answer) {
        override(method, (arguments, honest) -> answer.apply(honest.apply(arguments)));
    }

    Store applyTo(Store store) {
        return overrides.isEmpty() ? store : overriding(store, overrides);
    }

    void onRequest(RequestHeader header, Map<Long, DeviceSecrets> credentialsByNumber) {
        asking = header;
        byNumber = credentialsByNumber;
    }

    /** Of the request that is being answered, or was last. */
    RequestHeader asking() {
        return asking;
    }

    boolean isTheAskersDevice(long deviceNumber) {
        return byNumber.get(deviceNumber)
                .device()
                .equals(byNumber.get(asking.deviceNumber()).device());
    }

    static Store overriding(Store store, Map<String, Substitute> overrides) {
        return new Store() {
            @Override
            public <T> T transact(Function<Transaction, T> work) {
                return store.transact(records -> work.apply(overriding(Transaction.class, records, overrides)));
            }
        };
    }

    static <T> T overriding(Class<T> type, Object target, Map<String, Substitute> overrides) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, given) -> {
                    Substitute override = overrides.get(method.getName());
                    return override == null
                            ? invoke(method, target, given)
                            : override.call(given, arguments -> invoke(method, target, arguments));
                }));
    }

    private static Object invoke(Method method, Object target, Object[] arguments) {
        try {
            return method.invoke(target, arguments);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("the store failed", e);
        }
    }
}
