package org.ubipri.prisec.gateway.broker.queues;

import java.util.List;
import org.apache.activemq.artemis.core.server.Queue;
import org.ubipri.prisec.gateway.broker.artemis.ArtemisNames;

/** Tells whether any reader of a queue may read a topic. It may ask the key service, so call it with no lock held. */
public record QueueReaders(BrokerRights rights, BrokerSessions sessions) {
    /** The members of a shared subscription count while they are away too. */
    public boolean anyMayRead(Queue queue, String topic) {
        List<String> members = ArtemisNames.isShared(queue) ? sessions.membersOf(queue) : List.of();
        return members.isEmpty()
                ? rights.mayRead(SubscriptionQueues.deviceOf(queue), topic)
                : members.stream().anyMatch(device -> rights.mayRead(device, topic));
    }
}
