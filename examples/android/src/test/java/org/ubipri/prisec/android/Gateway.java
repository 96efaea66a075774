package org.ubipri.prisec.android;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.json.JSONObject;
import org.junit.rules.TemporaryFolder;

/** The checkout's {@code prisec serve} on loopback, with a self-signed certificate and {@code examples/site.yaml}. */
final class Gateway extends TemporaryFolder {
    private Process process;

    @Override
    protected void before() throws Throwable {
        super.before();
        run("openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=gateway"
                + " -addext subjectAltName=IP:127.0.0.1 -keyout gateway.key -out gateway.crt");
        process = start(
                "gateway.log",
                "exec java -XX:TieredStopAtLevel=1 -jar \"$JAR\" serve --data data"
                        + " --tls-cert gateway.crt --tls-key gateway.key --http-port 0 --mqtt-port 0 --coap-port 0");
        try {
            await().atMost(2, MINUTES)
                    .failFast(() -> assertThat(process.isAlive())
                            .as(read("gateway.log"))
                            .isTrue())
                    .until(() -> read("gateway.log").contains("is ready"));
            prisec("apply \"$SITE\" --ca gateway.crt --credentials-dir credentials --url " + restUrl());
        } catch (Throwable e) {
            after();
            throw e;
        }
    }

    @Override
    protected void after() {
        process.destroyForcibly();
        await().until(() -> !process.isAlive());
        super.after();
    }

    String restUrl() throws IOException {
        return printed("https");
    }

    Broker broker() throws IOException {
        return new Broker(printed("mqtts"), read("gateway.crt"));
    }

    /** Creates a device of the resident's. */
    String invite(String device) throws Exception {
        api("PUT", "devices/" + device, "{\"profile\": \"auto\", \"owner\": \"resident\"}");
        return api("POST", "devices/" + device + "/enrolment", "").getString("invitation");
    }

    String enrolmentState(String device) throws Exception {
        return api("GET", "devices/" + device + "/enrolment", "").getString("state");
    }

    /** Publishes from another process. */
    void publishAsHub(String temperature) throws Exception {
        prisec("publish --credentials credentials/hub.json --broker-ca gateway.crt --url " + broker().url()
                + " --topic home/hub/temperature --message " + temperature);
    }

    private JSONObject api(String method, String path, String body) throws Exception {
        return new JSONObject(run("curl -sS --fail-with-body --cacert gateway.crt -X " + method + " " + restUrl()
                + "/api/v1/" + path + " -H \"Authorization: Bearer $(cat data/admin-token)\""
                + (body.isEmpty() ? "" : " -d '" + body + "'")));
    }

    private void prisec(String arguments) throws Exception {
        run("PRISEC_TOKEN=$(cat data/admin-token) java -XX:TieredStopAtLevel=1 -jar \"$JAR\" " + arguments);
    }

    private String run(String command) throws Exception {
        int status = start("command.log", command).waitFor();
        assertThat(status).as(read("command.log")).isZero();
        return read("command.log");
    }

    private Process start(String log, String command) throws IOException {
        String root = System.getProperty("prisec.root");
        ProcessBuilder shell = new ProcessBuilder("sh", "-c", command);
        shell.environment().put("JAR", root + "/prisec-cli/target/prisec.jar");
        shell.environment().put("SITE", root + "/examples/site.yaml");
        return shell.directory(getRoot())
                .redirectErrorStream(true)
                .redirectOutput(new File(getRoot(), log))
                .start();
    }

    private String printed(String scheme) throws IOException {
        Matcher url = Pattern.compile(scheme + "://127.0.0.1:\\d+").matcher(read("gateway.log"));
        assertThat(url.find()).isTrue();
        return url.group();
    }

    private String read(String name) throws IOException {
        return new String(Files.readAllBytes(new File(getRoot(), name).toPath()), UTF_8);
    }
}
