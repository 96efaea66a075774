package org.ubipri.prisec.cli.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.UUID;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.RawLink;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;

/**
 * One device's life, and what the gateway must say of it. A change that was not answered may have been made or not, but
 * never in part. One thread at a time uses a story, and makes no change after one that failed.
 */
final class Story implements AutoCloseable {
    private static final String NONE = "none";
    private static final String GRANTED = "granted";
    private static final String DEAD = "dead";

    private final Victim gateway;
    private final Ledger ledger;
    private final String id;
    private final List<Long> keys = new ArrayList<>();
    private Map<String, String> acknowledged = new TreeMap<>(Map.of("device", NONE, "level", NONE, "channel", NONE));
    private Map<String, String> attempted = acknowledged;
    private String credentials;
    private volatile RawLink link;

    Story(Victim gateway, Ledger ledger, String id) {
        this.gateway = gateway;
        this.ledger = ledger;
        this.id = id;
    }

    void enrol() {
        change("PUT", devicePath(), "{'profile': 'esp32', 'owner': 'o-" + id + "'}", Map.of("device", "o-" + id));
        Answer issued = change("POST", devicePath() + "/credentials", null, Map.of());
        ledger.noteDeviceNumber(issued.text("number"));
        credentials = issued.body();
        acknowledged.put("link", Reason.DENIED.name());
        change("PUT", levelPath(), "{'level': 'BASIC'}", Map.of("level", "BASIC", "link", GRANTED));
        link = new RawLink(gateway.coapUrl(), credentials);
    }

    void askForKey() {
        LinkReply.Grant grant = (LinkReply.Grant) link.ask(write());
        ledger.noteKeyId(grant.keyId());
        keys.add(grant.keyId());
        acknowledged.put("key " + grant.keyId(), fingerprintOf(grant));
    }

    void saveChannel(String read) {
        String body = "{'environment': 'home', 'topic': 'own/%s', 'kind': 'events', 'write': 'ADMIN', 'read': '%s'}";
        change("PUT", channelPath(), body.formatted(id, read), Map.of("channel", read));
    }

    void deleteChannel() {
        change("DELETE", channelPath(), null, Map.of("channel", NONE));
    }

    /** Ends in one of the ways that take a device's rights, or goes on with a higher level. */
    void end(Random random) {
        switch (random.nextInt(7)) {
            case 0 -> shutOut("PUT", levelPath(), "{'level': 'BLOCKED'}", Map.of("level", "BLOCKED", "link", "DENIED"));
            case 1 -> shutOut("DELETE", levelPath(), null, Map.of("level", NONE, "link", "DENIED"));
            case 2 -> shutOut("DELETE", devicePath() + "/credentials", null, Map.of("link", DEAD));
            case 3 -> shutOut("POST", devicePath() + "/credentials", null, Map.of("link", DEAD));
            case 4 -> shutOut("DELETE", devicePath(), null, Map.of("device", NONE, "level", NONE, "link", DEAD));
            default -> change("PUT", levelPath(), "{'level': 'ADMIN'}", Map.of("level", "ADMIN"));
        }
    }

    /** Asks the gateway for each fact: over REST, on the device's own link, and as a reader of its keys. */
    void check(RawLink reader) {
        Map<String, String> found = new TreeMap<>();
        found.put("device", lookUp(devicePath(), "owner"));
        found.put("level", lookUp(levelPath(), "level"));
        found.put("channel", lookUp(channelPath(), "read"));
        if (credentials != null) {
            found.put("link", tryLink());
        }
        for (long key : keys) {
            LinkReply reply = reader.ask(new LinkRequest.Read(key, Abilities.TAGS));
            found.put("key " + key, reply instanceof LinkReply.Grant grant ? fingerprintOf(grant) : reasonOf(reply));
        }
        if (!found.equals(attempted)) {
            assertThat(found).as("what was acknowledged of %s", id).containsExactlyInAnyOrderEntriesOf(acknowledged);
        }
        acknowledged = found;
        attempted = found;
    }

    /** From any thread: it also ends the wait for a reply that a killed gateway will never send. */
    @Override
    public void close() {
        if (link != null) {
            link.close();
        }
    }

    private void shutOut(String method, String path, String body, Map<String, String> effects) {
        Map<String, String> all = new HashMap<>(effects);
        keys.forEach(key -> all.put("key " + key, Reason.REVOKED.name()));
        change(method, path, body, all);
        ledger.shutOut.increment();
    }

    private Answer change(String method, String path, String body, Map<String, String> effects) {
        attempted = new TreeMap<>(acknowledged);
        attempted.putAll(effects);
        Answer answer = gateway.call(method, path, body);
        if (answer.status() >= 300) {
            throw new Refused("REST " + answer.status() + " " + answer.text("code"));
        }
        acknowledged = attempted;
        ledger.changes.increment();
        return answer;
    }

    private String lookUp(String path, String field) {
        Answer answer = gateway.call("GET", path, null);
        return answer.status() == 404 ? NONE : answer.expect(200).text(field);
    }

    private String tryLink() {
        try (RawLink own = new RawLink(gateway.coapUrl(), credentials)) {
            LinkReply reply = own.ask(write());
            if (reply instanceof LinkReply.Grant grant) {
                ledger.noteKeyId(grant.keyId());
                return GRANTED;
            }
            return reasonOf(reply);
        } catch (RawLink.TurnedAway e) {
            return e.code == ResponseCode.UNAUTHORIZED ? DEAD : e.code.text;
        }
    }

    private LinkRequest write() {
        return new LinkRequest.Write("home/" + id, 0, LinkRequest.UNKNOWN_BATTERY, Abilities.TAGS);
    }

    private String devicePath() {
        return "devices/" + id;
    }

    private String levelPath() {
        return "environments/home/devices/" + id;
    }

    private String channelPath() {
        return "channels/" + id;
    }

    private static String reasonOf(LinkReply reply) {
        return ((LinkReply.Refused) reply).reason().name();
    }

    private static String fingerprintOf(LinkReply.Grant grant) {
        return grant.suite() + " " + UUID.nameUUIDFromBytes(grant.key().exposeBytes());
    }

    /** The gateway answered a change with an error. */
    static final class Refused extends RuntimeException {
        Refused(String answer) {
            super(answer);
        }
    }
}
