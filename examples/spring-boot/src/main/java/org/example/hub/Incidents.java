package org.example.hub;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;
import org.ubipri.prisec.client.Rejection;
import org.ubipri.prisec.spring.PrisecListenerFailure;

/** Keeps the latest things that went wrong. */
@Component
class Incidents {
    private static final int KEPT = 100;

    private final List<String> latest = new CopyOnWriteArrayList<>();

    @EventListener
    void onRejection(Rejection rejection) {
        add(rejection.reason() + " on " + rejection.topic());
    }

    @EventListener
    void onFailure(PrisecListenerFailure failure) {
        add(failure.listener() + " failed on " + failure.message().topic());
    }

    List<String> latest() {
        return List.copyOf(latest);
    }

    private void add(String incident) {
        latest.add(incident);
        if (latest.size() > KEPT) {
            latest.remove(0);
        }
    }
}
