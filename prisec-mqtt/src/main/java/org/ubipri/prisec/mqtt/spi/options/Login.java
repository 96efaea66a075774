package org.ubipri.prisec.mqtt.spi.options;

import org.ubipri.prisec.InvalidInputException;

/** A user name and password for a broker. The password never prints. */
public record Login(String user, String password) {
    public Login {
        if (user.trim().isEmpty() || !Will.pahoAccepts(user)) {
            throw new InvalidInputException("user", "it must be one line of text, not empty and without emoji");
        }
        if (!Will.pahoAccepts(password)) {
            throw new InvalidInputException("password", "it must be one line of text without emoji");
        }
    }

    @Override
    public String toString() {
        return "login of " + user;
    }
}
