package org.ubipri.prisec.examples;

import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.mqtt.PrisecMqtt;
import org.ubipri.prisec.mqtt.enrolment.Enrolment;

/** Fetches a device's credentials and connects with them. Takes an invitation and the gateway's mqtt:// URL. */
public final class Enrol {
    private Enrol() {}

    public static void main(String[] args) {
        String json = Enrolment.of(args[0]).enrol();
        // An app stores the text privately here, since it cannot be had again.
        Credentials credentials = Credentials.parse(json);
        PrisecClient client = PrisecMqtt.connect(args[1], credentials);
        System.out.println("connected as " + credentials.device());
        client.close();
    }
}
