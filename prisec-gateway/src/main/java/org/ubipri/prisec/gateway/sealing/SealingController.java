package org.ubipri.prisec.gateway.sealing;

import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.gateway.coap.RetainedPublisher;
import org.ubipri.prisec.gateway.documents.Base64Text;
import org.ubipri.prisec.gateway.status.Sightings;
import org.ubipri.prisec.gateway.web.Problem;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.gateway.web.security.AllowedScopes;
import org.ubipri.prisec.gateway.web.security.Scope;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.keys.spi.custody.DelegatedSealing;
import org.ubipri.prisec.keys.spi.store.Outcome;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** Seals and opens messages for a device that leaves its cryptography to the gateway. */
@RestController
@RequestMapping("/api/v1/devices/{id}")
final class SealingController {
    /** A batch is one transaction, which key requests wait for. */
    private static final int MOST_ITEMS = 1000;

    private static final String ITEMS = "items";

    private final DelegatedSealing sealing;
    private final RetainedPublisher.Source retained;
    private final Sightings sightings;

    SealingController(KeyService service, RetainedPublisher.Source retained, Sightings sightings) {
        this.sightings = sightings;
        this.retained = retained;
        this.sealing = service.sealing();
    }

    @AllowedScopes(Scope.DEVICE)
    @PostMapping("/seal")
    void seal(@PathVariable String id, Call call, HttpServletResponse response) throws IOException {
        Base64Answer.send(sealed(id, call), call, response);
    }

    /** A method of its own, so that the body can be collected while the answer is written. */
    private Resource sealed(String id, Call call) {
        Fields body = bodyOf(id, call).only("topic", "payload", "retained", "will", ITEMS);
        List<DelegatedSealing.Clear> messages = read(
                body,
                item -> new DelegatedSealing.Clear(
                        topicOf(item.only("topic", "payload", "retained", "will")),
                        item.value("payload", Base64Text::decode),
                        typeOf(item)));
        List<Outcome<DelegatedSealing.Sealed>> outcomes =
                sealing.seal(call.caller().actor(), id, messages);
        Map<String, List<byte[]>> toRetain = new LinkedHashMap<>();
        for (int i = 0; i < messages.size(); i++) {
            if (messages.get(i).type() == MessageType.RETAINED
                    && outcomes.get(i).refusal() == null) {
                toRetain.computeIfAbsent(messages.get(i).topic(), first -> new ArrayList<>())
                        .add(outcomes.get(i).get().envelope());
            }
        }
        retained.get().expect(toRetain);
        return answer(
                body,
                outcomes,
                result -> new Resource().with("envelope", result.envelope()).with("suite", result.suite()));
    }

    @AllowedScopes(Scope.DEVICE)
    @PostMapping("/open")
    void open(@PathVariable String id, Call call, HttpServletResponse response) throws IOException {
        Base64Answer.send(opened(id, call), call, response);
    }

    private Resource opened(String id, Call call) {
        Fields body = bodyOf(id, call).only("topic", "envelope", ITEMS);
        List<DelegatedSealing.Received> messages = read(
                body,
                item -> new DelegatedSealing.Received(
                        topicOf(item.only("topic", "envelope")), item.value("envelope", Base64Text::decode)));
        return answer(
                body,
                sealing.open(call.caller().actor(), id, messages),
                opened -> new Resource()
                        .with("payload", opened.payload())
                        .with("writer", opened.writer())
                        .with("writerProven", opened.sealedAt() != null)
                        .with("sealedAt", opened.sealedAt())
                        .with("suite", opened.suite())
                        .with("retained", opened.retained())
                        .with("replay", opened.replay()));
    }

    @AllowedScopes(Scope.DEVICE)
    @PostMapping("/listen")
    ResponseEntity<byte[]> listen(@PathVariable String id, Call call) {
        String filter = bodyOf(id, call).only("topic").text("topic");
        sealing.listen(call.caller().actor(), id, Fields.at("topic", () -> TopicFilter.parse(filter)));
        return Responses.noContent();
    }

    private Fields bodyOf(String id, Call call) {
        // An administrator who acts for the device is no sign of its life.
        if (!call.caller().isAdmin()) {
            sightings.seen(id);
        }
        call.query();
        Fields body = call.body().fields("payload", "envelope");
        call.requireStillActingFor(id);
        return body;
    }

    /** Readers order a will only among wills, since it is sealed before the values that it replaces. */
    private static MessageType typeOf(Fields item) {
        boolean retained = item.optional("retained", item::flag).orElse(false);
        if (item.optional("will", item::flag).orElse(false)) {
            return MessageType.WILL;
        }
        return retained ? MessageType.RETAINED : MessageType.LIVE;
    }

    /** Not trimmed: spaces are part of a topic, and the tag covers them. */
    private static String topicOf(Fields item) {
        String topic = item.text("topic");
        return Fields.at("topic", () -> TopicFilter.checkTopic(topic));
    }

    private static <T> List<T> read(Fields body, Function<Fields, T> reader) {
        if (!body.has(ITEMS)) {
            return List.of(reader.apply(body));
        }
        if (body.names().size() > 1) {
            throw new InvalidInputException(ITEMS, "a batch has no other field; put them in each item");
        }
        if (body.value(ITEMS, items -> items instanceof List<?> list && list.size() > MOST_ITEMS)) {
            throw new Problem(Problem.Code.TOO_LARGE, "a batch is limited to " + MOST_ITEMS + " items; send several");
        }
        return body.objects(ITEMS, reader);
    }

    private static <T> Resource answer(Fields body, List<Outcome<T>> outcomes, Function<T, Resource> writer) {
        if (!body.has(ITEMS)) {
            return writer.apply(outcomes.get(0).get());
        }
        List<Resource> items = new ArrayList<>();
        for (Outcome<T> outcome : outcomes) {
            try {
                items.add(writer.apply(outcome.get()));
            } catch (PrisecException refusal) {
                items.add(Problem.of(refusal).toItem());
            }
        }
        return new Resource().with(ITEMS, items);
    }
}
