package org.ubipri.prisec.android;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import android.content.Intent;
import android.net.Uri;
import android.os.Bundle;
import android.widget.TextView;
import java.io.File;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.junit.After;
import org.junit.AfterClass;
import org.junit.Before;
import org.junit.BeforeClass;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.Robolectric;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.RuntimeEnvironment;
import org.robolectric.android.controller.ActivityController;
import org.robolectric.shadows.ShadowLooper;
import org.robolectric.shadows.ShadowToast;

/** Uses the app as a person would, against a real gateway. */
@RunWith(RobolectricTestRunner.class)
public class MainActivityTest {
    private static final Gateway GATEWAY = new Gateway();

    @Rule
    public final StandInKeystore keystore = new StandInKeystore();

    private final String id = "phone-" + UUID.randomUUID();
    private ExampleApp app;
    private String invitation;
    private ActivityController<MainActivity> screen;

    // Not a class rule, which Robolectric would run outside its class loader.
    @BeforeClass
    public static void startGateway() throws Throwable {
        GATEWAY.before();
    }

    @AfterClass
    public static void stopGateway() {
        GATEWAY.after();
    }

    @Before
    public void invite() throws Exception {
        app = (ExampleApp) RuntimeEnvironment.getApplication();
        invitation = GATEWAY.invite(id);
    }

    @After
    public void leave() {
        screen.close();
        awaitIdle();
    }

    @Test
    public void enrolsAndAfterARestartPublishesAndReceives() throws Exception {
        enrol();
        connect(GATEWAY.broker());

        restartProcess();

        assertThat(text(R.id.status)).isEqualTo("Connected as " + id + ".");
        assertThat(GATEWAY.enrolmentState(id)).isEqualTo("COMPLETE");
        view(R.id.temperature).setText("21.5");
        press(R.id.publish);
        awaitLine(id + ": 21.5");
        GATEWAY.publishAsHub("19");
        awaitLine("hub: 19");
    }

    @Test
    public void storesTheCredentialsEncryptedWhereNoBackupLooks() throws Exception {
        enrol();

        assertThat(new String(Files.readAllBytes(storedFile()), ISO_8859_1))
                .hasSizeGreaterThan(100)
                .doesNotContain(id);
        assertThat(keystore.keys).hasSize(1);
    }

    @Test
    public void aLinkOnlyAsks() throws Exception {
        open(invitation);
        screen.recreate();
        restartProcess();

        assertThat(text(R.id.question)).contains(GATEWAY.restUrl());
        assertThat(GATEWAY.enrolmentState(id)).isEqualTo("OPEN");
        press(R.id.enrol);
        assertThat(GATEWAY.enrolmentState(id)).isEqualTo("UNCONFIRMED");
    }

    @Test
    public void aLinkDoesNotReplaceTheCredentials() throws Exception {
        enrol();
        String another = GATEWAY.invite("other-" + id);
        assertThat(ShadowToast.shownToastCount()).isZero();

        screen.pause().newIntent(link(another)).resume();
        assertThat(ShadowToast.getTextOfLatestToast()).contains("already enrolled");
        assertThat(view(R.id.enrol).isShown()).isFalse();

        leave();
        app.onCreate();
        open(another);
        assertThat(ShadowToast.shownToastCount()).isEqualTo(2);
        assertThat(view(R.id.enrol).isShown()).isFalse();
    }

    @Test
    public void refusesAddressesWithoutTlsAndDamagedInvitations() {
        open("prisec+https://127.0.0.1");
        assertThat(text(R.id.question)).startsWith("expected an invitation");
        assertThat(view(R.id.enrol).isEnabled()).isFalse();

        view(R.id.invitation).setText("prisec+http://127.0.0.1:1/enrol/CODE");
        assertThat(text(R.id.question)).contains("does not use TLS");
        assertThat(view(R.id.enrol).isEnabled()).isFalse();

        view(R.id.invitation).setText(invitation);
        press(R.id.enrol);
        connect(new Broker("mqtt://127.0.0.1:1", ""));
        assertThat(view(R.id.broker).getError()).contains("mqtts://");
    }

    @Test
    public void trustsOnlyTheCertificatesThatItIsGiven() throws Exception {
        open(invitation.replaceFirst("[0-9a-f]{64}$", "0".repeat(64)));
        press(R.id.enrol);
        assertThat(text(R.id.status)).contains("does not have the fingerprint");

        view(R.id.invitation).setText(invitation);
        press(R.id.enrol);
        connect(new Broker(GATEWAY.broker().url(), ""));
        assertThat(text(R.id.status)).contains("not from a CA that this platform trusts");
        assertThat(view(R.id.publish).isEnabled()).isFalse();
    }

    @Test
    public void theScreenTurnsWhileAnEnrolmentWaits() throws Exception {
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
            open("prisec+https://127.0.0.1:" + silent.getLocalPort() + "/enrol/CODE");
            view(R.id.enrol).performClick();

            screen.recreate();

            assertThat(text(R.id.status)).isEqualTo("Working…");
            assertThat(view(R.id.enrol).isEnabled()).isFalse();
            silent.accept().close();
        }
        awaitIdle();
        assertThat(text(R.id.status)).endsWith("The code is unused");
    }

    @Test
    public void staysConnectedThroughARotationButNotInTheBackground() throws Exception {
        enrol();
        connect(GATEWAY.broker());

        screen.recreate();
        assertThat(app.device().isBusy()).isFalse();
        assertThat(view(R.id.publish).isEnabled()).isTrue();

        screen.pause().stop();
        awaitIdle();
        assertThat(app.device().state().connected()).isFalse();

        screen.restart().resume();
        awaitIdle();
        assertThat(view(R.id.publish).isEnabled()).isTrue();
    }

    @Test
    public void aBrokenKeystoreLeavesTheCodeUnused() throws Exception {
        keystore.broken = true;
        open(invitation);

        press(R.id.enrol);

        assertThat(text(R.id.status)).contains("cannot be stored");
        assertThat(GATEWAY.enrolmentState(id)).isEqualTo("OPEN");
    }

    @Test
    public void enrolsAgainWhenTheKeyIsLost() throws Exception {
        enrol();
        keystore.keys.clear();

        restartProcess();

        assertThat(text(R.id.status)).contains("cannot be stored or read");
        view(R.id.invitation).setText(GATEWAY.invite(id));
        press(R.id.enrol);
        restartProcess();
        assertThat(text(R.id.status)).isEqualTo("Enrolled as " + id + ".");
    }

    private void enrol() {
        open(invitation);
        press(R.id.enrol);
        assertThat(text(R.id.status)).isEqualTo("Enrolled as " + id + ".");
    }

    private void connect(Broker broker) {
        view(R.id.broker).setText(broker.url());
        view(R.id.authority).setText(broker.authority());
        press(R.id.connect);
    }

    private void open(String uri) {
        assertThat(app.getPackageManager().queryIntentActivities(link(uri), 0)).hasSize(1);
        screen = Robolectric.buildActivity(MainActivity.class, link(uri)).setup();
        awaitIdle();
    }

    /** Leaves the app only what Android would: its files, the Keystore, and the screen's saved state. */
    private void restartProcess() {
        Bundle saved = new Bundle();
        Intent intent = screen.getIntent();
        screen.pause().saveInstanceState(saved).stop().destroy();
        awaitIdle();
        app.onCreate();
        screen = Robolectric.buildActivity(MainActivity.class, intent).setup(saved);
        awaitIdle();
    }

    private void press(int button) {
        assertThat(view(button).isShown() && view(button).isEnabled())
                .as(text(R.id.status))
                .isTrue();
        view(button).performClick();
        awaitIdle();
    }

    private void awaitLine(String start) {
        runMainThreadUntil(() -> text(R.id.received).startsWith(start));
    }

    private void awaitIdle() {
        runMainThreadUntil(() -> !app.device().isBusy());
    }

    private static void runMainThreadUntil(Callable<Boolean> condition) {
        await().pollInSameThread().atMost(1, MINUTES).until(() -> {
            ShadowLooper.idleMainLooper();
            return condition.call();
        });
    }

    private static Intent link(String uri) {
        return new Intent(Intent.ACTION_VIEW, Uri.parse(uri)).addCategory(Intent.CATEGORY_BROWSABLE);
    }

    private Path storedFile() {
        return new File(app.getNoBackupFilesDir(), "credentials").toPath();
    }

    private TextView view(int viewId) {
        return screen.get().findViewById(viewId);
    }

    private String text(int viewId) {
        return view(viewId).getText().toString();
    }
}
