package org.ubipri.prisec.android;

import static java.nio.charset.StandardCharsets.UTF_8;

import android.content.Context;
import android.os.BatteryManager;
import android.os.Handler;
import android.os.Looper;
import android.os.SystemClock;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.ProviderException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.client.Rejection;
import org.ubipri.prisec.mqtt.MqttOptions;
import org.ubipri.prisec.mqtt.PrisecMqtt;
import org.ubipri.prisec.mqtt.enrolment.Enrolment;

/**
 * This phone as a device of PRISEC. Call it on the main thread. PRISEC's calls and the Keystore's block, so they run in
 * order on one worker thread.
 */
final class Device {
    private static final int LINES_KEPT = 50;
    private static final int LONGEST_LINE = 200;

    /** What the screen shows. */
    record State(boolean enrolled, boolean connected, String status) {}

    private interface Task {
        void run() throws GeneralSecurityException, IOException;
    }

    private final Context context;
    private final Executor worker = Executors.newSingleThreadExecutor();
    private final Handler main = new Handler(Looper.getMainLooper());

    // The worker's fields.
    private Credentials credentials;
    private PrisecClient client;

    // The main thread's fields.
    private final Deque<String> received = new ArrayDeque<>();
    private State state = new State(false, false, "");
    private boolean started;
    private int unfinishedTasks;
    private Runnable listener = () -> {};

    Device(Context context) {
        this.context = context;
    }

    State state() {
        return state;
    }

    boolean isBusy() {
        return unfinishedTasks > 0;
    }

    /** The newest line comes first. */
    String received() {
        return String.join("\n", received);
    }

    void onChange(Runnable newListener) {
        listener = newListener;
    }

    /** Reads the stored credentials, and connects to the last broker. Until {@link #stop}, it does so only once. */
    void start() {
        if (started) {
            return;
        }
        started = true;
        submit(() -> {
            if (credentials == null) {
                credentials = new CredentialStore(context).load().orElse(null);
            }
            Broker broker = Broker.load(context);
            if (credentials != null && broker.usesTls()) {
                open(broker);
            }
        });
    }

    void stop() {
        started = false;
        submit(this::close);
    }

    void enrol(Enrolment enrolment) {
        submit(() -> credentials = new CredentialStore(context).save(enrolment::enrol));
    }

    void connect(Broker broker) {
        submit(() -> {
            broker.save(context);
            close();
            open(broker);
        });
    }

    void publish(String temperature) {
        submit(() -> client.publish("home/" + credentials.device() + "/temperature", temperature.getBytes(UTF_8)));
    }

    private void open(Broker broker) {
        BatteryManager battery = context.getSystemService(BatteryManager.class);
        MqttOptions options = MqttOptions.defaults()
                .withClient(ClientOptions.defaults()
                        .withClock(SystemClock::elapsedRealtime)
                        .withBattery(() -> battery.getIntProperty(BatteryManager.BATTERY_PROPERTY_CAPACITY))
                        .withRejections(this::show));
        if (!broker.authority().isEmpty()) {
            options = options.withCertificateAuthority(broker.authority());
        }
        client = PrisecMqtt.connect(broker.url(), credentials, options);
        try {
            client.subscribe("home/+/temperature", this::show);
        } catch (PrisecException e) {
            close();
            throw e;
        }
    }

    private void close() {
        if (client != null) {
            client.close();
            client = null;
        }
    }

    private void show(Message message) {
        String text = new String(message.payload(), UTF_8);
        addLine(context.getString(R.string.message, message.writer(), text, message.suite()));
    }

    private void show(Rejection rejection) {
        addLine(context.getString(R.string.rejection, rejection.reason(), rejection.topic()));
    }

    private void addLine(String line) {
        String shortened = line.substring(0, Math.min(line.length(), LONGEST_LINE));
        main.post(() -> {
            received.addFirst(shortened);
            if (received.size() > LINES_KEPT) {
                received.removeLast();
            }
            listener.run();
        });
    }

    private void submit(Task task) {
        unfinishedTasks++;
        listener.run();
        worker.execute(() -> {
            String status = attempt(task);
            State after = new State(credentials != null, client != null, status);
            main.post(() -> {
                state = after;
                unfinishedTasks--;
                listener.run();
            });
        });
    }

    /** Returns what to tell the user. PRISEC's errors hold no secret, and say what to do. */
    private String attempt(Task task) {
        try {
            task.run();
        } catch (PrisecException | InvalidInputException e) {
            return e.getMessage();
        } catch (GeneralSecurityException | ProviderException | IOException e) {
            return context.getString(R.string.storage_failed);
        }
        if (credentials == null) {
            return context.getString(R.string.not_enrolled);
        }
        return context.getString(client == null ? R.string.enrolled : R.string.connected, credentials.device());
    }
}
