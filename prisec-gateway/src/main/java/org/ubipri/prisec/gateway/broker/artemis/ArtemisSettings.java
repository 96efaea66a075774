package org.ubipri.prisec.gateway.broker.artemis;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import javax.net.ssl.SSLContext;
import org.apache.activemq.artemis.api.core.TransportConfiguration;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.remoting.impl.netty.NettyAcceptorFactory;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.core.settings.impl.AddressFullMessagePolicy;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.keys.spi.link.HeapPlan;

/** How Artemis is set up as the embedded broker. */
public final class ArtemisSettings {
    public static final String ACCEPTOR = "mqtt";

    private static final int MIB = 1 << 20;
    private static final long SWEEP_MILLIS = 60_000;

    /** Small enough that a client's backlog has room for all of them, so its other packets never wait. */
    private static final int DELIVERIES_IN_FLIGHT = 256;

    private ArtemisSettings() {}

    public static Configuration of(Path dataDir, @Nullable SSLContext tls, int packetBytes) {
        ConfigurationImpl settings = new ConfigurationImpl();
        settings.setBrokerInstance(dataDir.toAbsolutePath().toFile());
        settings.setName("prisec")
                .setJMXManagementEnabled(false)
                .setCriticalAnalyzer(false)
                .addAcceptorConfiguration(acceptor(tls, packetBytes))
                .addAddressSetting("#", addresses())
                .setAddressQueueScanPeriod(SWEEP_MILLIS);
        // A remembered answer would outlast a change of level. Artemis's cluster login passes every check.
        settings.setSecurityEnabled(true)
                .setAuthenticationCacheSize(0)
                .setAuthorizationCacheSize(0)
                .setClusterUser("$cluster")
                .setClusterPassword(UUID.randomUUID().toString());
        // Writes that come within the buffer's timeout share a sync. The buffer's size is that of the largest message
        // that is kept in the journal.
        settings.setBindingsDirectory("bindings")
                .setJournalDirectory("journal")
                .setLargeMessagesDirectory("large-messages")
                .setPagingDirectory("paging")
                .setJournalType(JournalType.NIO)
                .setJournalDatasync(true)
                .setLargeMessageSync(true)
                .setJournalBufferTimeout_NIO(500_000)
                .setJournalBufferSize_NIO(2 * MIB)
                .setJournalFileSize(2 * MIB)
                .setJournalPoolFiles(10)
                .setDiskScanPeriod(1000)
                .setJournalLockAcquisitionTimeout(1000);
        // By default Artemis stops at a disk that is 90% full, however large it is.
        settings.setGlobalMaxSize(HeapPlan.OF_THIS_PROCESS.brokerQueueBytes())
                .setMaxDiskUsage(-1)
                .setMinDiskFree(64L * MIB);
        return settings;
    }

    private static TransportConfiguration acceptor(@Nullable SSLContext tls, int packetBytes) {
        Map<String, Object> network = new HashMap<>();
        network.put("protocols", "MQTT");
        // With this it opens no port, and is handed its connections.
        network.put("httpUpgradeEnabled", true);
        network.put("remotingThreads", 1);
        network.put("handshake-timeout", 0);
        network.put("autoStart", false);
        network.put("quietPeriod", 0);
        network.put("useEpoll", false);
        network.put("useKQueue", false);
        if (tls != null) {
            ArtemisTls.secure(network, tls);
        }
        Map<String, Object> mqtt = new HashMap<>();
        mqtt.put("closeMqttConnectionOnPublishAuthorizationFailure", false);
        mqtt.put("maximumPacketSize", packetBytes);
        mqtt.put("defaultMaximumInFlightPublishMessages", DELIVERIES_IN_FLIGHT);
        mqtt.put("topicAliasMaximum", 0);
        // MQTT 3.1.1 cannot tell a client to ping more often than it chose to.
        mqtt.put("serverKeepAlive", -1);
        return new TransportConfiguration(NettyAcceptorFactory.class.getName(), network, ACCEPTOR, mqtt);
    }

    /** Artemis makes an address for each filter, and by default keeps them all. */
    private static AddressSettings addresses() {
        return new AddressSettings()
                .setAutoDeleteAddresses(true)
                .setAutoDeleteAddressesSkipUsageCheck(true)
                .setAutoDeleteAddressesDelay(SWEEP_MILLIS)
                .setAutoDeleteQueues(true)
                .setAutoDeleteQueuesSkipUsageCheck(true)
                .setAutoDeleteQueuesDelay(SWEEP_MILLIS)
                // By default each queue starts with 32 KiB of room for references.
                .setInitialQueueBufferSize(16)
                .setAddressFullMessagePolicy(AddressFullMessagePolicy.PAGE)
                // The page that is being written stays in memory, one for each filter, and by default it has 10 MiB.
                .setPageSizeBytes(64 << 10)
                // By default each queue that is paged out may read 20 MB back in.
                .setMaxReadPageBytes(2 * MIB)
                // Of that, what it reads ahead of its reader, even of one that is away.
                .setPrefetchPageBytes(16 << 10)
                .setMaxDeliveryAttempts(-1);
    }

    /** From Java 24 on, Netty avoids Unsafe unless told otherwise, and Artemis then cannot read its journal back. */
    public static void letNettyFreeBuffers() {
        System.getProperties().putIfAbsent("io.netty.noUnsafe", "false");
    }

    /** Leaves alone any level that the operator has set. */
    public static void quietenLogs() {
        setLevel("io.netty", Level.WARN);
        setLevel("org.apache.activemq", Level.ERROR);
        // Its errors quote the packet, payload and all.
        setLevel("org.apache.activemq.artemis.core.protocol.mqtt", Level.OFF);
    }

    private static void setLevel(String name, Level level) {
        if (LoggerFactory.getLogger(name) instanceof Logger logger && logger.getLevel() == null) {
            logger.setLevel(level);
        }
    }
}
