package org.example.hub;

import org.springframework.messaging.handler.annotation.Header;
import org.springframework.stereotype.Component;
import org.ubipri.prisec.spring.PrisecHeaders;
import org.ubipri.prisec.spring.PrisecListener;
import org.ubipri.prisec.spring.PrisecTemplate;

@Component
class Ventilation {
    record Command(String action, String askedBy) {}

    private final PrisecTemplate prisec;

    Ventilation(PrisecTemplate prisec) {
        this.prisec = prisec;
    }

    @PrisecListener("home/+/temperature")
    void onTemperature(double celsius, @Header(PrisecHeaders.WRITER) String writer) {
        if (celsius > 26) {
            prisec.publish("home/lock/commands", new Command("open", writer));
        }
    }
}
