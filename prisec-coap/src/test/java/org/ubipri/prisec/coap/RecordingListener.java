package org.ubipri.prisec.coap;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;

import java.util.OptionalLong;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.spi.transport.Receipt;
import org.ubipri.prisec.spi.transport.TransportListener;

/** Writes down what a transport reports, one line for each event. Bytes are taken for text. */
final class RecordingListener implements TransportListener {
    final BlockingQueue<String> events = new LinkedBlockingQueue<>();

    String next() throws InterruptedException {
        return events.poll(1, MINUTES);
    }

    @Override
    public void linkFrame(byte[] frame) {
        events.add("frame " + new String(frame, UTF_8));
    }

    @Override
    public void requestUnauthorized(byte[] request) {
        events.add("unauthorized " + new String(request, UTF_8));
    }

    @Override
    public void message(String topic, byte[] envelope, Runnable acknowledge) {
        events.add(topic + " " + new String(envelope, UTF_8));
    }

    @Override
    public void missed(String filter, OptionalLong count) {
        events.add("missed " + (count.isPresent() ? count.getAsLong() : "some") + " of " + filter);
    }

    @Override
    public void reconnected() {
        events.add("reconnected");
    }

    /** It comes on a timer, so it would disturb the order on a slow machine. */
    @Override
    public void listenAgain(String filter) {}

    @Override
    public void keptMessage(String topic, byte[] envelope, Receipt receipt) {
        throw new AssertionError("only MQTT has this");
    }

    @Override
    public void loginRefused() {
        throw new AssertionError("only MQTT has this");
    }

    @Override
    public void requestsRefused(PrisecException failure) {
        throw new AssertionError("only MQTT has this");
    }

    @Override
    public void subscriptionRefused(String filter, PrisecException failure) {
        throw new AssertionError("only MQTT has this");
    }

    @Override
    public void takenOver(String filter) {
        throw new AssertionError("only MQTT has this");
    }

    @Override
    public byte[] sealWill(String topic, byte[] payload, Runnable outdated) {
        throw new AssertionError("only MQTT has this");
    }
}
