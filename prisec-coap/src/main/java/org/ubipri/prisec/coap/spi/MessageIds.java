package org.ubipri.prisec.coap.spi;

import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.util.Map;
import org.eclipse.californium.core.coap.Message;
import org.eclipse.californium.core.network.KeyMID;
import org.eclipse.californium.core.network.MessageExchangeStore;
import org.eclipse.californium.core.network.MessageIdProvider;
import org.ubipri.prisec.spi.util.LruMap;

/**
 * Counts message ids round for each peer. Californium's own provider rests each id for 247 seconds, which would stop a
 * transfer after 65,536 blocks, and serves no new peer once its table is full.
 */
final class MessageIds implements MessageIdProvider {
    private static final int MOST_PEERS = 32_768;

    private final SecureRandom random = new SecureRandom();
    private final Map<InetSocketAddress, Integer> lastIds = new LruMap<>(MOST_PEERS);
    private final MessageExchangeStore unfinished;

    MessageIds(MessageExchangeStore unfinished) {
        this.unfinished = unfinished;
    }

    @Override
    public synchronized int getNextMessageId(InetSocketAddress peer) {
        Integer last = lastIds.get(peer);
        int id = last == null ? random.nextInt() : last;
        for (int tries = 0; tries <= Message.MAX_MID; tries++) {
            id = (id + 1) & Message.MAX_MID;
            if (unfinished.get(new KeyMID(id, peer)) == null) {
                lastIds.put(peer, id);
                return id;
            }
        }
        throw new IllegalStateException("every message id is in use");
    }
}
