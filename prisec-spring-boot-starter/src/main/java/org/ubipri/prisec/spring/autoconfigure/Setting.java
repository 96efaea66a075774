package org.ubipri.prisec.spring.autoconfigure;

import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.UnboundConfigurationPropertiesException;
import org.springframework.boot.context.properties.bind.handler.NoUnboundElementsBindHandler;
import org.springframework.boot.context.properties.source.UnboundElementsSourceFilter;
import org.springframework.core.env.Environment;
import org.ubipri.prisec.InvalidInputException;

/** Puts the name of a property into the errors about it. */
final class Setting {
    static final String PREFIX = "prisec.";

    private Setting() {}

    static <T> T read(String name, Supplier<T> reader) {
        try {
            return reader.get();
        } catch (InvalidInputException e) {
            throw fault(name, name.equals(e.where()) ? e.problem() : String.valueOf(e.getMessage()));
        }
    }

    static String required(String name, @Nullable String value, String advice) {
        if (value == null || value.isBlank()) {
            throw fault(name, "it is not set; " + advice);
        }
        return value.strip();
    }

    static InvalidInputException fault(String name, String problem) {
        return new InvalidInputException(PREFIX + name, problem);
    }

    /** A misspelt session would silently lose messages. Spring Boot's own check would print a misspelt password. */
    static void refuseUnknown(Environment environment) {
        BindHandler strict = new NoUnboundElementsBindHandler(BindHandler.DEFAULT, new UnboundElementsSourceFilter());
        try {
            Binder.get(environment).bind("prisec", Bindable.of(PrisecProperties.class), strict);
        } catch (BindException e) {
            if (!(e.getCause() instanceof UnboundConfigurationPropertiesException unbound)) {
                throw e;
            }
            List<String> names = unbound.getUnboundProperties().stream()
                    .map(property -> property.getName().toString())
                    .toList();
            throw new InvalidInputException(
                    String.join(", ", names),
                    "unknown setting; check its spelling, and give the application's own settings another prefix");
        }
    }
}
