package org.ubipri.prisec.gateway.broker.queues;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.core.postoffice.Binding;
import org.apache.activemq.artemis.core.postoffice.QueueBinding;
import org.apache.activemq.artemis.core.postoffice.impl.AddressMap;
import org.apache.activemq.artemis.core.server.Queue;
import org.apache.activemq.artemis.core.server.plugin.ActiveMQServerBindingPlugin;
import org.apache.activemq.artemis.core.transaction.Transaction;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.broker.artemis.ArtemisNames;

/** Artemis has a queue for each subscription. This finds them by topic and by device. Thread-safe. */
public final class SubscriptionQueues implements ActiveMQServerBindingPlugin {
    private final AddressMap<Queue> byFilter = new AddressMap<>("#", "*", '.');
    private final Map<String, Set<Queue>> byDevice = new HashMap<>();

    /** Whose quota it counts against. A shared subscription's is that of the device that began it. */
    static String deviceOf(Queue queue) {
        return String.valueOf(queue.getUser());
    }

    List<Queue> matching(String topic) throws Exception {
        List<Queue> queues = new ArrayList<>();
        byFilter.visitMatchingWildcards(SimpleString.of(ArtemisNames.address(topic)), queues::add);
        return queues;
    }

    synchronized List<Queue> of(String device) {
        return List.copyOf(byDevice.getOrDefault(device, Set.of()));
    }

    synchronized int countOf(String device) {
        return byDevice.getOrDefault(device, Set.of()).size();
    }

    @Override
    public synchronized void afterAddBinding(Binding binding) {
        if (binding instanceof QueueBinding bound && ArtemisNames.isFilter(bound.getAddress())) {
            byFilter.put(bound.getAddress(), bound.getQueue());
            byDevice.computeIfAbsent(deviceOf(bound.getQueue()), device -> new HashSet<>())
                    .add(bound.getQueue());
        }
    }

    @Override
    public synchronized void afterRemoveBinding(Binding binding, @Nullable Transaction tx, boolean deleteData) {
        if (binding instanceof QueueBinding bound && ArtemisNames.isFilter(bound.getAddress())) {
            byFilter.remove(bound.getAddress(), bound.getQueue());
            byDevice.computeIfPresent(deviceOf(bound.getQueue()), (device, queues) -> {
                queues.remove(bound.getQueue());
                return queues.isEmpty() ? null : queues;
            });
        }
    }
}
