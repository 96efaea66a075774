package org.ubipri.prisec.selection.internal.device;

import java.util.Map;
import org.ubipri.prisec.spi.text.Fields;

/** A device's supply and what it draws. A zero means that the profile does not say. */
public record Power(
        boolean onBattery, long batteryMah, long batteryMillivolts, long activeMilliwatts, long sleepMicrowatts) {
    public static final Power UNSTATED = new Power(false, 0, 0, 0, 0);

    public Power adjusted(Fields fields) {
        return new Power(
                fields.optional("onBattery", fields::flag).orElse(onBattery || fields.has("batteryMah")),
                fields.optionalNumber("batteryMah", 1, 100_000_000).orElse(batteryMah),
                fields.optionalNumber("batteryMillivolts", 100, 1_000_000).orElse(batteryMillivolts),
                fields.optionalNumber("activeMilliwatts", 1, 10_000_000).orElse(activeMilliwatts),
                fields.optionalNumber("sleepMicrowatts", 1, 1_000_000_000).orElse(sleepMicrowatts));
    }

    public void writeTo(Map<String, Object> document) {
        document.put("onBattery", onBattery);
        document.put("batteryMah", batteryMah);
        document.put("batteryMillivolts", batteryMillivolts);
        document.put("activeMilliwatts", activeMilliwatts);
        document.put("sleepMicrowatts", sleepMicrowatts);
    }
}
