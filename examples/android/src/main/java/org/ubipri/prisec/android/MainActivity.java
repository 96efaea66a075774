package org.ubipri.prisec.android;

import android.app.Activity;
import android.content.Intent;
import android.os.Bundle;
import android.text.Editable;
import android.text.TextWatcher;
import android.view.View;
import android.widget.TextView;
import android.widget.Toast;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.mqtt.enrolment.Enrolment;

/** The one screen. It shows the {@link Device}, which is connected for as long as the screen is visible. */
public final class MainActivity extends Activity {
    private Device device;

    /** What the user is being asked to confirm, or null. */
    private Enrolment offered;

    private boolean linkArrived;

    @Override
    protected void onCreate(Bundle saved) {
        super.onCreate(saved);
        setContentView(R.layout.main);
        device = ((ExampleApp) getApplication()).device();

        view(R.id.invitation).addTextChangedListener(new InvitationWatcher());
        view(R.id.enrol).setOnClickListener(button -> device.enrol(offered));
        view(R.id.connect).setOnClickListener(button -> connect());
        view(R.id.publish).setOnClickListener(button -> device.publish(text(R.id.temperature)));

        // Otherwise Android restores the fields.
        if (saved == null) {
            Broker broker = Broker.load(this);
            view(R.id.broker).setText(broker.url());
            view(R.id.authority).setText(broker.authority());
            onNewIntent(getIntent());
        }
    }

    /** Any app or web page can send a link, so a link only fills in the field. */
    @Override
    protected void onNewIntent(Intent intent) {
        if (intent.getData() != null) {
            view(R.id.invitation).setText(intent.getDataString());
            linkArrived = true;
        }
    }

    @Override
    protected void onStart() {
        super.onStart();
        device.onChange(this::render);
        device.start();
    }

    @Override
    protected void onResume() {
        super.onResume();
        render();
    }

    @Override
    protected void onStop() {
        device.onChange(() -> {});
        if (!isChangingConfigurations()) {
            device.stop();
        }
        super.onStop();
    }

    private void offer(String invitation) {
        offered = null;
        try {
            Enrolment enrolment = Enrolment.of(invitation);
            if (enrolment.url().startsWith("https:")) {
                offered = enrolment;
                view(R.id.question).setText(getString(R.string.confirm, enrolment.url()));
            } else {
                view(R.id.question).setText(R.string.needs_https);
            }
        } catch (InvalidInputException e) {
            view(R.id.question).setText(invitation.isEmpty() ? "" : e.getMessage());
        }
        render();
    }

    private void connect() {
        Broker broker = new Broker(text(R.id.broker), text(R.id.authority));
        if (broker.usesTls()) {
            device.connect(broker);
        } else {
            view(R.id.broker).setError(getString(R.string.needs_tls));
        }
    }

    private void render() {
        Device.State state = device.state();
        boolean idle = !device.isBusy();
        view(R.id.status).setText(idle ? state.status() : getString(R.string.working));
        findViewById(R.id.enrolment).setVisibility(state.enrolled() ? View.GONE : View.VISIBLE);
        findViewById(R.id.messaging).setVisibility(state.enrolled() ? View.VISIBLE : View.GONE);
        view(R.id.enrol).setEnabled(idle && offered != null);
        view(R.id.connect).setEnabled(idle);
        view(R.id.publish).setEnabled(idle && state.connected());
        view(R.id.received).setText(device.received());
        // Until the device is idle, it may still be reading its credentials.
        if (linkArrived && idle) {
            linkArrived = false;
            if (state.enrolled()) {
                Toast.makeText(this, R.string.already_enrolled, Toast.LENGTH_LONG)
                        .show();
            }
        }
    }

    private TextView view(int id) {
        return findViewById(id);
    }

    private String text(int id) {
        return view(id).getText().toString().trim();
    }

    private final class InvitationWatcher implements TextWatcher {
        @Override
        public void afterTextChanged(Editable text) {
            offer(text.toString());
        }

        @Override
        public void beforeTextChanged(CharSequence text, int start, int count, int after) {}

        @Override
        public void onTextChanged(CharSequence text, int start, int before, int count) {}
    }
}
