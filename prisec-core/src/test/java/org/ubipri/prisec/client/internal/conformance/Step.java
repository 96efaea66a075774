package org.ubipri.prisec.client.internal.conformance;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.util.HexFormat;

/** One line of the kit. {@code place} is its file and line number. */
record Step(String place, JsonObject fields) {
    static Step parse(String place, String line) {
        return new Step(place, JsonParser.parseString(line).getAsJsonObject());
    }

    boolean has(String name) {
        return fields.has(name);
    }

    String text(String name) {
        return field(name).getAsString();
    }

    long number(String name) {
        return field(name).getAsLong();
    }

    boolean flag(String name) {
        return field(name).getAsBoolean();
    }

    byte[] bytes(String name) {
        return HexFormat.of().parseHex(text(name));
    }

    private JsonElement field(String name) {
        if (!has(name)) {
            throw new AssertionError("the step lacks the field " + name);
        }
        return fields.get(name);
    }
}
