package org.ubipri.prisec.selection.internal.device;

import java.util.List;
import java.util.Map;
import org.ubipri.prisec.spi.text.Names;

/** What carries a device's messages. */
public enum Radio {
    NONE("none"),
    WIFI("wifi"),
    BLE("ble"),
    IEEE_802_15_4("802.15.4"),
    LORA("lora"),
    NB_IOT("nb-iot");

    private static final Map<String, Radio> ALIASES = Map.of(
            "ethernet", NONE,
            "802.11", WIFI,
            "bluetooth", BLE,
            "ieee802.15.4", IEEE_802_15_4,
            "ieee802154", IEEE_802_15_4,
            "802154", IEEE_802_15_4,
            "zigbee", IEEE_802_15_4,
            "thread", IEEE_802_15_4,
            "lorawan", LORA);

    private final String writtenName;

    Radio(String writtenName) {
        this.writtenName = writtenName;
    }

    public static Radio parse(String name) {
        return Names.find("radio", name, List.of(values()), ALIASES);
    }

    @Override
    public String toString() {
        return writtenName;
    }
}
