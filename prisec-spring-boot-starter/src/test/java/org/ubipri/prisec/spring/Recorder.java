package org.ubipri.prisec.spring;

import org.springframework.context.event.EventListener;
import org.ubipri.prisec.client.Rejection;
import org.ubipri.prisec.gateway.testing.Mailbox;

/** An application's bean that notes its messages and its events. */
class Recorder {
    final Mailbox messages = new Mailbox();
    final Mailbox events = new Mailbox();

    @PrisecListener(ExampleHome.TEMPERATURES)
    void onText(String text) throws InterruptedException {
        messages.add(text);
    }

    @EventListener
    void onRejection(Rejection rejection) {
        events.add(rejection.reason() + " " + rejection.topic());
    }
}
