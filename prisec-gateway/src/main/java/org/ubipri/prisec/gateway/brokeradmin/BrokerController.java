package org.ubipri.prisec.gateway.brokeradmin;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.gateway.broker.BrokerContents;
import org.ubipri.prisec.gateway.broker.RetainedValue;
import org.ubipri.prisec.gateway.broker.StoredSession;
import org.ubipri.prisec.gateway.web.Problem;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.gateway.web.request.Page;
import org.ubipri.prisec.gateway.web.security.AllowedScopes;
import org.ubipri.prisec.gateway.web.security.Scope;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spi.topics.Ids;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** Lists and deletes the embedded broker's retained values and sessions over REST. */
@RestController
@RequestMapping("/api/v1/broker")
final class BrokerController {
    private final Broker.Source broker;

    BrokerController(Broker.Source broker) {
        this.broker = broker;
    }

    @AllowedScopes(Scope.READ)
    @GetMapping("/retained")
    ResponseEntity<byte[]> listRetained(Call call) {
        Page page = call.page("filter", "writer");
        List<RetainedValue> values = retained(filterIn(page.filters(), call), page.filters(), page.after())
                .limit(page.toFetch())
                .toList();
        return Responses.ok(page.of(values, RetainedValue::topic, BrokerController::describe));
    }

    @DeleteMapping("/retained")
    ResponseEntity<byte[]> clearRetained(Call call) {
        Fields query = call.query("filter", "writer");
        if (!query.has("filter")) {
            throw new InvalidInputException("filter", "name the topics to clear; in a query, write # as %23");
        }
        TopicFilter filter = filterIn(query, call);
        long cleared = contents().clear(retained(filter, query, ""));
        if (cleared > 0) {
            audit(
                    call,
                    "RETAINED_CLEARED",
                    query.optionalParsed("writer", Ids::check).orElse(null),
                    cleared + " under " + filter);
        }
        return Responses.ok(new Resource().with("cleared", cleared));
    }

    @AllowedScopes(Scope.READ)
    @GetMapping("/sessions")
    ResponseEntity<byte[]> listSessions(Call call) {
        Page page = call.page("device");
        Optional<String> device = page.filters().optionalParsed("device", Ids::check);
        List<StoredSession> sessions = contents().sessions().stream()
                .filter(session -> device.map(session.device()::equals).orElse(true))
                .toList();
        return Responses.ok(page.within(
                sessions, session -> session.device() + " " + session.clientId(), BrokerController::describe));
    }

    /** The client id is in the query because it may hold any character. */
    @DeleteMapping("/sessions")
    ResponseEntity<byte[]> endSession(Call call) {
        Fields query = call.query("device", "clientId");
        String device = query.parsed("device", Ids::check);
        String clientId = query.text("clientId");
        if (contents().endSession(device, clientId)) {
            audit(call, "SESSION_ENDED", device, Text.quote(clientId));
        }
        return Responses.noContent();
    }

    private BrokerContents contents() {
        return broker.get()
                .contents()
                .orElseThrow(() -> new Problem(
                        Problem.Code.OUTSIDE_BROKER,
                        "this gateway uses an outside broker; list and clear what that holds with its own tools"));
    }

    private Stream<RetainedValue> retained(TopicFilter filter, Fields query, String after) {
        Optional<String> writer = query.optionalParsed("writer", Ids::check);
        return contents()
                .retained(filter, after)
                .filter(value -> writer.map(value.writer()::equals).orElse(true));
    }

    @SuppressWarnings("OrphanedFormatString") // It is a URL's escape.
    private static TopicFilter filterIn(Fields query, Call call) {
        // Not trimmed, since a space at its end was most likely a wildcard.
        String text = query.optional("filter", query::text).orElse("#");
        TopicFilter filter = Fields.at("filter", () -> TopicFilter.parse(text));
        if (filter.segments().contains(" ") && call.hasPlusInQuery()) {
            throw new InvalidInputException(
                    "filter", "in a query, + stands for a space; write the wildcard as %2B, or a space as %20");
        }
        return filter;
    }

    private static void audit(Call call, String code, @Nullable String device, String detail) {
        call.administer(site -> {
            site.audit(code, device, null, detail);
            return true;
        });
    }

    private static Resource describe(RetainedValue value) {
        return new Resource()
                .with("topic", value.topic())
                .with("writer", value.writer().isEmpty() ? null : value.writer())
                .with("bytes", value.payloadBytes())
                .with("storedAt", value.storedAt().truncatedTo(ChronoUnit.MILLIS))
                .with("expiresAt", value.expiresAt() == 0 ? null : Instant.ofEpochMilli(value.expiresAt()));
    }

    private static Resource describe(StoredSession session) {
        return new Resource()
                .with("device", session.device())
                .with("clientId", session.clientId())
                .with("connected", session.awaySince() == null)
                .with("awaySince", session.awaySince())
                .with("filters", session.filters())
                .with("queuedMessages", session.queuedMessages())
                .with("queuedBytes", session.queuedBytes());
    }
}
