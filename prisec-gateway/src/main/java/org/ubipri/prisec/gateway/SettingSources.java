package org.ubipri.prisec.gateway;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.config.ConfigDataEnvironmentPostProcessor;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.origin.PropertySourceOrigin;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.ubipri.prisec.spi.text.Text;

/**
 * The places that settings come from, with every value taken literally. Spring has no switch that stops it expanding
 * placeholders in its own properties, so a value that looks like one is put in a form that expands to itself.
 */
final class SettingSources {
    private static final String GIVEN = "given";
    private static final String OPTIONS = "options";
    private static final String SET = "set";
    private static final Map<String, Object> SIGNS = Map.of("sign.dollar", "$", "sign.backslash", "\\");

    final ConfigurableEnvironment environment;
    private final Set<String> escaped = new HashSet<>();

    private SettingSources(ConfigurableEnvironment environment) {
        this.environment = environment;
    }

    static SettingSources of(Map<String, String> properties) {
        SettingSources sources = new SettingSources(new AbstractEnvironment() {});
        sources.addFirst(GIVEN, properties);
        sources.takeLiterally();
        return sources;
    }

    static SettingSources ofProcess(Map<String, String> options, Map<String, String> set) {
        SettingSources sources = new SettingSources(new StandardEnvironment());
        sources.addFirst(OPTIONS, options);
        sources.addFirst(SET, set);
        // Both before and after, since settings name the files and the files hold settings.
        sources.takeLiterally();
        ConfigDataEnvironmentPostProcessor.applyTo(sources.environment);
        sources.takeLiterally();
        return sources;
    }

    /** The option, variable or line that sets a property, as the operator wrote it. Its own name if nothing does. */
    String originOf(String property) {
        return find(property)
                .map(found -> found.getOrigin() instanceof PropertySourceOrigin origin
                        ? describe(origin.getPropertySource(), origin.getPropertyName())
                        : property)
                .orElse(property);
    }

    /** Whether YAML has made a number or a truth value of it, after which its spelling is lost. */
    boolean isNotText(String property) {
        return find(property)
                .filter(found -> !(found.getValue() instanceof CharSequence))
                .isPresent();
    }

    static String describe(PropertySource<?> source, String name) {
        return Text.printable(
                switch (source.getName()) {
                    case GIVEN, StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME -> name;
                    case OPTIONS -> "--" + name.substring(name.indexOf('.') + 1);
                    case SET -> "--set " + name;
                    case StandardEnvironment.SYSTEM_PROPERTIES_PROPERTY_SOURCE_NAME -> "-D" + name;
                    // Spring Boot names a file's source "Config resource 'file [PATH]' via location ...".
                    default -> name + " in " + source.getName().replaceFirst(".*?\\[(.*?)]'.*", "$1");
                });
    }

    private Optional<ConfigurationProperty> find(String property) {
        for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
            ConfigurationProperty found = source.getConfigurationProperty(ConfigurationPropertyName.of(property));
            if (found != null) {
                return Optional.of(found);
            }
        }
        return Optional.empty();
    }

    private void addFirst(String name, Map<String, ?> properties) {
        environment.getPropertySources().addFirst(new MapPropertySource(name, new HashMap<>(properties)));
    }

    private void takeLiterally() {
        addFirst("signs", SIGNS);
        for (PropertySource<?> source : environment.getPropertySources()) {
            String name = source.getName();
            if (source instanceof EnumerablePropertySource<?> listed && escaped.add(name)) {
                Map<String, Object> values = new HashMap<>();
                for (String property : listed.getPropertyNames()) {
                    values.put(property, escape(listed.getProperty(property)));
                }
                environment
                        .getPropertySources()
                        .replace(
                                name,
                                source instanceof SystemEnvironmentPropertySource
                                        ? new SystemEnvironmentPropertySource(name, values)
                                        : new MapPropertySource(name, values));
            }
        }
        ConfigurationPropertySources.attach(environment);
    }

    /** A backslash before a placeholder is Spring's own escape, so it is hidden too. */
    private static Object escape(@Nullable Object value) {
        if (value instanceof CharSequence text && text.toString().contains("${")) {
            return text.toString().replace("$", "${sign.dollar}").replace("\\", "${sign.backslash}");
        }
        return value == null ? "" : value;
    }
}
