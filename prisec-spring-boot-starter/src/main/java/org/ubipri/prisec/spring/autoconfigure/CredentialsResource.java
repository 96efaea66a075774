package org.ubipri.prisec.spring.autoconfigure;

import java.io.IOException;
import java.util.regex.Pattern;
import org.springframework.boot.io.ApplicationResourceLoader;
import org.springframework.core.io.ResourceLoader;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.client.Credentials;

/** Reads credentials from a location as Spring Boot reads certificates: one without a prefix is a file's path. */
final class CredentialsResource {
    /** Anything else may be the credentials themselves, pasted in place of their location, or a URL with a login. */
    private static final Pattern SAFE_TO_QUOTE = Pattern.compile("(?!base64:)[\\p{L}\\p{N} _.:/\\\\~-]{1,200}");

    private CredentialsResource() {}

    static Credentials read(String location, ResourceLoader resources) {
        return Credentials.read(contentOf(location, resources));
    }

    private static byte[] contentOf(String location, ResourceLoader resources) {
        try {
            return ApplicationResourceLoader.get(resources, true)
                    .getResource(location)
                    .getContentAsByteArray();
        } catch (IOException | IllegalArgumentException e) {
            throw new InvalidInputException("cannot read %s (%s); give the path of the device's credentials file, or a"
                            .formatted(
                                    SAFE_TO_QUOTE.matcher(location).matches() ? location : "that location",
                                    e.getClass().getSimpleName())
                    + " location that starts with file:, classpath: or base64:");
        }
    }
}
