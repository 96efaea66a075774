package org.ubipri.prisec.gateway.broker;

import java.util.List;
import org.apache.activemq.artemis.core.server.Queue;

/** Whether a queue has anyone to keep a message for. It may ask the key service, so call it with no lock held. */
record QueueReaders(BrokerRights rights, Sessions sessions) {
    /** The members of a shared subscription count while they are away too. */
    boolean anyMayRead(Queue queue, String topic) {
        List<String> members = ArtemisNames.isShared(queue) ? sessions.membersOf(queue) : List.of();
        return members.isEmpty()
                ? rights.mayRead(SubscriptionQueues.deviceOf(queue), topic)
                : members.stream().anyMatch(device -> rights.mayRead(device, topic));
    }
}
