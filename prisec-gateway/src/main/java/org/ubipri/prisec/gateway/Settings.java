package org.ubipri.prisec.gateway;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.web.server.Ssl;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.audit.AuditLimits;
import org.ubipri.prisec.gateway.broker.client.BrokerClient;
import org.ubipri.prisec.gateway.broker.queues.Quotas;
import org.ubipri.prisec.gateway.files.InputFiles;
import org.ubipri.prisec.gateway.files.PemFiles;
import org.ubipri.prisec.gateway.signon.OidcSettings;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKeyCommand;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKeyFile;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKeySource;
import org.ubipri.prisec.gateway.tokens.FirstToken;
import org.ubipri.prisec.gateway.web.limits.WebLimits;
import org.ubipri.prisec.keys.spi.link.DeviceLimits;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;
import org.ubipri.prisec.mqtt.spi.options.ConnectOptions;
import org.ubipri.prisec.mqtt.spi.options.Login;
import org.ubipri.prisec.mqtt.spi.tls.TlsIdentity;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Host;
import org.ubipri.prisec.spi.text.Json;
import org.ubipri.prisec.spi.text.Names;
import org.ubipri.prisec.spi.text.Text;

/** The properties under {@code prisec}, all checked before anything is opened. An empty one counts as absent. */
final class Settings implements OidcSettings.Source {
    private static final String PREFIX = "prisec.";
    private static final String VARIABLE_PREFIX = "PRISEC_";
    private static final int LAST_PORT = 65_535;
    private static final int MIB = 1 << 20;
    private static final long MOST_QUOTA_BYTES = 1_000_000L * MIB;

    final Path data;
    final InetSocketAddress http;
    final InetSocketAddress coap;
    final InetSocketAddress mqtt;
    final Optional<TlsIdentity> identity;
    final boolean exposesPlainBroker;
    final Optional<BrokerClient.Target> broker;
    final Optional<Login> brokerLogin;
    final Optional<String> database;
    final Optional<MasterKeySource> masterKey;
    final Optional<FirstToken> adminToken;
    final Optional<OidcSettings> oidc;
    final DeviceLimits keyLimits;
    final WebLimits webLimits;
    final AuditLimits auditLimits;
    final Duration sessionAbsence;
    final Duration silence;
    final Quotas quotas;

    private final SettingSources sources;
    private final ConfigurableEnvironment properties;
    private final Origins origins;
    private final Set<String> known = new LinkedHashSet<>();

    /** Each setting that is not a secret is added to {@code origins} as it is read. */
    Settings(SettingSources sources, Origins origins) {
        this.sources = sources;
        this.properties = sources.environment;
        this.origins = origins;
        data = read("data", Path::of)
                .orElseThrow(() -> new InvalidInputException(
                        "name the directory that the gateway keeps its data in, as in --data prisec-data"));
        InetAddress bind = read("bind", Settings::parseHost).orElse(InetAddress.getLoopbackAddress());
        identity = Optional.ofNullable(PemFiles.identity(file("tls-cert"), file("tls-key")));
        http = new InetSocketAddress(bind, number("http-port", 0, LAST_PORT, identity.isPresent() ? 8443 : 8080));
        coap = new InetSocketAddress(bind, number("coap-port", 0, LAST_PORT, 5683));
        mqtt = new InetSocketAddress(bind, number("mqtt-port", 0, LAST_PORT, identity.isPresent() ? 8883 : 1883));
        broker = readBroker();
        brokerLogin = readLogin();
        database = read("database", url -> url);
        masterKey = readMasterKey();
        adminToken = verbatim("admin-token").map(token -> new FirstToken(Text.trim(token), originOf("admin-token")));
        oidc = OidcSettings.read(this);
        keyLimits = new DeviceLimits(
                positive("limits.writes-per-second", DeviceLimits.DEFAULT.writesPerSecond()),
                positive("limits.write-burst", DeviceLimits.DEFAULT.writeBurst()),
                positive("limits.active-keys", DeviceLimits.DEFAULT.activeKeys()),
                size("limits.payload", DeviceLimits.DEFAULT.payloadBytes(), DeviceLimits.DEFAULT.payloadBytes()));
        webLimits = new WebLimits(
                size("limits.rest-body", 1024 * MIB, 24 * MIB),
                size(
                        "limits.imported-file",
                        InputFiles.LARGEST_SITE_BYTES,
                        Math.min(
                                WebLimits.defaultFileBytes(), size("limits.rest-body", 1024 * MIB, Integer.MAX_VALUE))),
                number("limits.nesting", 1, Json.MAX_NESTING, Json.MAX_NESTING),
                positive("limits.failed-logins", 10),
                number("limits.rest-connections", 8, 10_000, WebLimits.defaultConnections()));
        auditLimits = new AuditLimits(
                Duration.ofDays(positive("limits.audit-days", 90)), positive("limits.audit-events", 1_000_000));
        sessionAbsence = Duration.ofDays(positive("limits.session-days", 30));
        silence = Duration.ofSeconds(positive("limits.silent-seconds", 86_400));
        quotas = readQuotas();
        boolean guarded = !read("allow-no-tls", Settings::parseSwitch).orElse(false) && !bind.isLoopbackAddress();
        refuseUnknown();
        oidc.ifPresent(given -> given.requireComplete(this));
        if (!servesHttps() && guarded) {
            throw new InvalidInputException(
                    "on " + bind.getHostAddress() + " tokens and passwords would cross the network"
                            + " in the clear; add --tls-cert FILE --tls-key FILE, or --allow-no-tls if the network is trusted");
        }
        exposesPlainBroker = guarded && identity.isEmpty() && broker.isEmpty();
    }

    private Optional<MasterKeySource> readMasterKey() {
        Optional<MasterKeySource> file = read("master-key", path -> new MasterKeyFile(Path.of(path)));
        Optional<MasterKeySource> command =
                read("master-key-command", text -> new MasterKeyCommand("--master-key-command", text));
        if (file.isPresent() && command.isPresent()) {
            throw new InvalidInputException(
                    originOf("master-key-command"),
                    "the key is also given by " + originOf("master-key") + "; keep one");
        }
        return file.or(() -> command);
    }

    private Quotas readQuotas() {
        Quotas usual = Quotas.DEFAULT;
        return new Quotas(
                positive("limits.retained-values", usual.retainedValues()),
                read("limits.retained-size", text -> parseSize(text, MOST_QUOTA_BYTES))
                        .orElse(usual.retainedBytes()),
                positive("limits.queued-messages", usual.queuedMessages()),
                read("limits.queued-size", text -> parseSize(text, MOST_QUOTA_BYTES))
                        .orElse(usual.queuedBytes()),
                positive("limits.subscriptions", usual.subscriptions()));
    }

    /** Spring Boot's own properties count too. */
    private boolean servesHttps() {
        Ssl spring = Binder.get(properties).bind("server.ssl", Ssl.class).orElse(null);
        if (spring == null) {
            return identity.isPresent();
        }
        if (identity.isPresent()
                && Stream.of(spring.getCertificate(), spring.getKeyStore(), spring.getBundle())
                        .anyMatch(Objects::nonNull)) {
            throw new InvalidInputException(originOf("tls-cert"), "server.ssl.* names a certificate too; keep one");
        }
        return spring.isEnabled();
    }

    private Optional<BrokerClient.Target> readBroker() {
        Optional<BrokerAddress> address = read("broker", BrokerAddress::parse);
        for (String name : List.of("ca", "cert", "key", "mqtt-version", "client-id", "keep-alive", "one-connection")) {
            read("broker-" + name, text -> address.orElseThrow(Settings::noBroker));
        }
        return address.map(plain -> new BrokerClient.Target(
                plain.secured(PemFiles.client(file("broker-ca"), file("broker-cert"), file("broker-key")))
                        .speaking(read("broker-mqtt-version", BrokerAddress::isMqtt5)
                                .orElse(false)),
                readConnectOptions()));
    }

    private ConnectOptions readConnectOptions() {
        ConnectOptions usual = ConnectOptions.DEFAULT
                .withOneConnection(
                        read("broker-one-connection", Settings::parseSwitch).orElse(false))
                .withKeepAlive(number(
                        "broker-keep-alive",
                        1,
                        ConnectOptions.LONGEST_KEEP_ALIVE,
                        ConnectOptions.DEFAULT.keepAliveSeconds()));
        return verbatim("broker-client-id")
                .map(id -> at(originOf("broker-client-id"), () -> usual.withClientId(id)))
                .orElse(usual);
    }

    private @Nullable Path file(String name) {
        return read(name, Path::of).orElse(null);
    }

    private static boolean parseSwitch(String text) {
        if (!text.matches("(?i)true|false|yes|no|on|off|1|0")) {
            throw new InvalidInputException("expected true or false");
        }
        return text.matches("(?i)true|yes|on|1");
    }

    private static InvalidInputException noBroker() {
        return new InvalidInputException("it is for an outside broker; add --broker URL");
    }

    private Optional<Login> readLogin() {
        Optional<String> user = verbatim("broker-user").map(String::strip);
        Optional<String> password = verbatim("broker-password");
        Optional<String> fromFile =
                read("broker-password-file", file -> InputFiles.readSecret(Path.of(file), "broker's password"));
        if (password.isPresent() && fromFile.isPresent()) {
            throw new InvalidInputException(
                    originOf("broker-password"),
                    "it is also given by " + originOf("broker-password-file") + "; keep one");
        }
        Optional<String> secret = password.or(() -> fromFile);
        if (user.isEmpty() && secret.isPresent()) {
            throw new InvalidInputException(
                    originOf(password.isPresent() ? "broker-password" : "broker-password-file"),
                    "the broker's password needs a user; add --broker-user");
        }
        if (user.isPresent() && broker.isEmpty()) {
            throw noBroker().at(originOf("broker-user"));
        }
        return user.map(name -> at(originOf("broker-user"), () -> new Login(name, secret.orElse(""))));
    }

    @Override
    public <T> Optional<T> read(String name, Function<String, T> parser) {
        return find(name).map(String::strip).map(text -> {
            origins.add("--" + name, text, originOf(name));
            return at(originOf(name), () -> parser.apply(text));
        });
    }

    /** For a login, in which every character counts. */
    @Override
    public Optional<String> verbatim(String name) {
        if (sources.isNotText(PREFIX + name)) {
            throw new InvalidInputException(
                    originOf(name),
                    "YAML reads this as a number or as true or false, which can change it; put it in quotes");
        }
        return find(name);
    }

    private Optional<String> find(String name) {
        known.add(PREFIX + name);
        return Optional.ofNullable(properties.getProperty(PREFIX + name)).filter(text -> !text.isBlank());
    }

    @Override
    public boolean has(String name) {
        return properties.containsProperty(PREFIX + name);
    }

    @Override
    public String originOf(String name) {
        return sources.originOf(PREFIX + name);
    }

    private static <T> T at(String origin, Supplier<T> parse) {
        try {
            return parse.get();
        } catch (InvalidInputException e) {
            throw new InvalidInputException(origin, String.valueOf(e.getMessage()));
        } catch (InvalidPathException e) {
            throw new InvalidInputException(origin, "this is not a path (" + e.getReason() + ")");
        }
    }

    private int positive(String name, int usual) {
        return number(name, 1, Integer.MAX_VALUE, usual);
    }

    private int number(String name, int least, int most, int usual) {
        return read(name, text -> (int) Fields.of(Map.of("", text)).number("", least, most))
                .orElse(usual);
    }

    private int size(String name, int most, int usual) {
        return read(name, text -> (int) parseSize(text, most)).orElse(usual);
    }

    /** A misspelt limit would otherwise leave the default in force. */
    private void refuseUnknown() {
        // The ciphers read that one themselves.
        Set<String> folded = Stream.concat(known.stream(), Stream.of("prisec.portable"))
                .map(Names::fold)
                .collect(Collectors.toSet());
        for (PropertySource<?> source : properties.getPropertySources()) {
            if (source instanceof EnumerablePropertySource<?> listed) {
                for (String name : listed.getPropertyNames()) {
                    if (name.startsWith(PREFIX) && !folded.contains(Names.fold(name))) {
                        throw new InvalidInputException(
                                SettingSources.describe(source, name), "unknown setting; " + Names.advice(name, known));
                    } else if (name.startsWith(VARIABLE_PREFIX)) {
                        refuseMisspeltVariable(name);
                    }
                }
            }
        }
    }

    /** Other commands and programs have such variables too, so only one that is nearly a setting's is refused. */
    private void refuseMisspeltVariable(String variable) {
        List<String> variables = known.stream()
                .map(name ->
                        name.substring(PREFIX.length()).replaceAll("[.-]", "_").toUpperCase(Locale.ROOT))
                .toList();
        String typed = Names.fold(variable.substring(VARIABLE_PREFIX.length()));
        Names.nearest(typed, variables)
                .filter(near -> !Names.fold(near).equals(typed))
                .ifPresent(near -> {
                    throw new InvalidInputException(
                            Text.printable(variable), "unknown setting; did you mean " + VARIABLE_PREFIX + near + "?");
                });
    }

    private static long parseSize(String text, long most) {
        String expected = "expected a size from 1KB to " + most / MIB + "MB, such as 512KB or 8MB";
        return Sizes.parse(text, 1024, most, expected);
    }

    private static InetAddress parseHost(String host) {
        try {
            return InetAddress.getByName(host.contains(":") ? host : Host.normalize(host));
        } catch (UnknownHostException e) {
            throw new InvalidInputException(Text.quote(host)
                    + " is not a known address; give one of this machine's, with no port, or 0.0.0.0 for them all");
        }
    }
}
