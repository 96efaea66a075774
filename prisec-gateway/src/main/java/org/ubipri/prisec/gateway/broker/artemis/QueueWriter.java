package org.ubipri.prisec.gateway.broker.artemis;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.activemq.artemis.api.core.ActiveMQExceptionType;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.core.io.IOCallback;
import org.apache.activemq.artemis.core.paging.PagingManager;
import org.apache.activemq.artemis.core.persistence.OperationContext;
import org.apache.activemq.artemis.core.persistence.StorageManager;
import org.apache.activemq.artemis.core.persistence.impl.journal.OperationContextImpl;
import org.apache.activemq.artemis.core.postoffice.impl.PostOfficeImpl;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.MessageReference;
import org.apache.activemq.artemis.core.server.Queue;
import org.apache.activemq.artemis.core.server.RouteContextList;
import org.apache.activemq.artemis.core.server.RoutingContext;
import org.apache.activemq.artemis.core.server.impl.RoutingContextImpl;
import org.apache.activemq.artemis.core.transaction.Transaction;
import org.jspecify.annotations.Nullable;

/**
 * Puts messages into Artemis's queues. They can be delivered at once, and only the writer's acknowledgement waits for the
 * disk. Artemis would hold each back until its sync, and meanwhile let those pass that need none or are paged.
 */
public record QueueWriter(ActiveMQServer server) {
    private interface Writes {
        void run() throws Exception;
    }

    /** Completes once the message is on disk for every queue that outlives a restart. */
    public CompletableFuture<Void> add(Message message, List<Queue> queues) throws Exception {
        List<Queue> paged = new ArrayList<>();
        CompletableFuture<Void> stored = untilStored(() -> {
            PagingManager paging = server.getPagingManager();
            List<Queue> inMemory = new ArrayList<>();
            for (Map.Entry<SimpleString, RouteContextList> filter :
                    listing(message, queues, null).getContexListing().entrySet()) {
                RouteContextList its = filter.getValue();
                boolean toPage =
                        server.getStorageManager().addToPage(paging.getPageStore(filter.getKey()), message, null, its);
                (toPage ? paged : inMemory).addAll(its.getDurableQueues());
                (toPage ? paged : inMemory).addAll(its.getNonDurableQueues());
            }
            PostOfficeImpl.processReferences(store(message, inMemory), false);
        });
        return paged.isEmpty() ? stored : stored.thenRun(() -> paged.forEach(Queue::deliverAsync));
    }

    /**
     * At QoS 2 the message and its packet id must be stored together or not at all. It is then left to their transaction,
     * and the result is complete at once.
     */
    public CompletableFuture<Void> add(Message message, List<Queue> queues, @Nullable Transaction tx) throws Exception {
        if (tx == null) {
            return add(message, queues);
        }
        server.getPostOffice().processRoute(message, listing(message, queues, tx), false);
        return CompletableFuture.completedFuture(null);
    }

    /** Where a message stood that is being delivered: ahead of all that waits, in memory or paged. */
    @SuppressWarnings("FutureReturnValueIgnored") // A failed write stops the broker.
    public void addInPlaceOf(MessageReference place, List<Message> messages) throws Exception {
        Deque<MessageReference> lastFirst = new ArrayDeque<>();
        untilStored(() -> {
            for (Message message : messages) {
                store(message, List.of(place.getQueue())).forEach(lastFirst::push);
            }
        });
        // By this Artemis puts them back in their order, if the client leaves without acknowledging them.
        lastFirst.forEach(reference -> reference.setSequence(place.getSequence()));
        place.getQueue().addHead(List.copyOf(lastFirst), false);
    }

    private List<MessageReference> store(Message message, List<Queue> queues) throws Exception {
        message.setOwner(server.getPagingManager().getPageStore(ArtemisNames.PUBLICATIONS));
        List<MessageReference> references = new ArrayList<>();
        long unstored =
                message.isDurable() ? queues.stream().filter(Queue::isDurable).count() : 0;
        for (Queue queue : queues) {
            MessageReference reference = MessageReference.Factory.createReference(message, queue);
            queue.refUp(reference);
            references.add(reference);
            if (message.isDurable() && queue.isDurable()) {
                PostOfficeImpl.storeDurableReference(server.getStorageManager(), message, null, queue, --unstored == 0);
            }
        }
        return references;
    }

    private static RoutingContext listing(Message message, List<Queue> queues, @Nullable Transaction tx)
            throws Exception {
        RoutingContext listing = new RoutingContextImpl(tx);
        for (Queue queue : queues) {
            queue.route(message, listing);
        }
        return listing;
    }

    /** A context of its own, since a shared one only counts what is done, and another message's writes may end first. */
    private CompletableFuture<Void> untilStored(Writes writes) throws Exception {
        StorageManager storage = server.getStorageManager();
        OperationContext shared = storage.getContext();
        OperationContext own = new OperationContextImpl(Runnable::run);
        storage.setContext(own);
        try {
            writes.run();
        } finally {
            storage.setContext(shared);
        }
        CompletableFuture<Void> stored = new CompletableFuture<>();
        own.executeOnCompletion(new IOCallback() {
            @Override
            public void done() {
                stored.complete(null);
            }

            @Override
            public void onError(int code, String cause) {
                stored.completeExceptionally(ActiveMQExceptionType.createException(code, cause));
            }
        });
        return stored;
    }
}
