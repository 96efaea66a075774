package org.ubipri.prisec.bench.network;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.Semaphore;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.ubipri.prisec.bench.network.Competitor.Done;

/** Keeps the same number of messages between publisher and subscriber for everyone, and lets none be lost. */
final class Pipeline {
    static final byte[] PAYLOAD = new byte[LinkRequester.PAYLOAD_BYTES];

    interface Publisher {
        void publish() throws MqttException;
    }

    private static final int BURST = 32;
    private static final int BURSTS = 8;

    private final Semaphore room = new Semaphore(BURSTS);
    private long received;

    void receive(byte[] payload) {
        if (payload.length == PAYLOAD.length && ++received % BURST == 0) {
            room.release();
        }
    }

    Competitor fedBy(String name, Publisher publisher) {
        return new Competitor(name, ProcessHandle.current(), deadline -> {
            long sent = 0;
            for (; System.nanoTime() - deadline < 0; sent += BURST) {
                take(1);
                for (int i = 0; i < BURST; i++) {
                    publisher.publish();
                }
            }
            take(BURSTS);
            room.release(BURSTS);
            return new Done(sent, new long[0]);
        });
    }

    private void take(int bursts) throws InterruptedException {
        if (!room.tryAcquire(bursts, 30, SECONDS)) {
            throw new IllegalStateException("messages were lost");
        }
    }
}
