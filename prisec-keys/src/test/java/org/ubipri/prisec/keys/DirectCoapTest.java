package org.ubipri.prisec.keys;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.ubipri.prisec.keys.Flat.assertFails;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.eclipse.californium.core.CoapClient;
import org.eclipse.californium.core.CoapResource;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.CoapEndpoint;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.network.interceptors.MessageInterceptorAdapter;
import org.eclipse.californium.core.server.resources.CoapExchange;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.coap.DirectCoap;

class DirectCoapTest {
    @AutoClose
    private final Flat flat = new Flat();

    private final List<String> handled = new CopyOnWriteArrayList<>();
    private final List<byte[]> requestsOnTheWire = new CopyOnWriteArrayList<>();
    private final List<byte[]> responsesOnTheWire = new CopyOnWriteArrayList<>();
    private volatile Consumer<Request> onThePathIn = request -> {};
    private volatile Consumer<Response> onThePathOut = response -> {};

    @ParameterizedTest
    @ValueSource(strings = {"commands", "events", "state"})
    void everyMethodAndSizeGoesThroughUnreadable(String kind) {
        CoapClient coap = flat.clientOf(lamp(kind), "lamp/state?unit=c&n=1");
        DirectCoap phone = flat.join("phone");

        for (Code method : List.of(Code.GET, Code.DELETE)) {
            assertThat(phone.call(coap, new Request(method), "lamp").getPayloadString())
                    .isEqualTo("phone " + method + " unit=c&n=1 ");
        }
        for (int size : new int[] {0, 1023, 1024, 1025, 5000}) {
            String body = "secret ".repeat(1000).substring(0, size);
            Response response = phone.call(coap, put(body), "lamp");
            assertThat(response.getCode()).isEqualTo(ResponseCode.CONTENT);
            assertThat(response.getPayloadString()).isEqualTo("phone PUT unit=c&n=1 " + body);
        }
        assertThat(handled).hasSize(7);
        requestsOnTheWire.addAll(responsesOnTheWire);
        assertThat(requestsOnTheWire)
                .isNotEmpty()
                .noneMatch(bytes -> new String(bytes, ISO_8859_1).matches("(?s).*(secret|phone).*"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"commands", "events"})
    void newcomersRestartsAndManyThreadsAreAllAnswered(String kind) {
        CoapEndpoint lamp = lamp(kind);
        for (String device : List.of("phone", "tablet", "phone", "watch")) {
            DirectCoap caller = flat.join(device);
            CoapClient coap = flat.clientOf(lamp, "lamp/state");
            assertThat(IntStream.range(0, 8)
                            .mapToObj(i -> CompletableFuture.supplyAsync(
                                    () -> caller.call(coap, put("n" + i), "lamp")
                                            .getPayloadString()
                                            .equals(device + " PUT  n" + i),
                                    task -> new Thread(task).start()))
                            .toList())
                    .allMatch(CompletableFuture::join);
        }
    }

    @Test
    void aServerThatIsSilentHoldsUpNoCommandToAnother() {
        CoapClient lamp = flat.clientOf(lamp("commands"), "lamp/state");
        CompletableFuture<CoapExchange> asked = new CompletableFuture<>();
        CoapEndpoint slow = flat.serve("fridge", new CoapResource("lamp") {
            @Override
            public void handleGET(CoapExchange exchange) {
                asked.complete(exchange);
            }
        });
        DirectCoap phone = flat.join("phone");
        CompletableFuture<Response> waiting = CompletableFuture.supplyAsync(
                () -> phone.call(flat.clientOf(slow, "lamp"), Request.newGet(), "fridge"));
        asked.join();

        assertThat(phone.call(lamp, put("on"), "lamp").isSuccess()).isTrue();
        asked.join().respond("late");
        assertThat(waiting.join().getPayloadString()).isEqualTo("late");
    }

    @Test
    void aMissingResourceIsASealedAnswer() {
        CoapClient coap = flat.clientOf(lamp("events"), "lamp/nothing");
        assertThat(flat.join("phone").call(coap, Request.newGet(), "lamp").getCode())
                .isEqualTo(ResponseCode.NOT_FOUND);
    }

    @Test
    void clearReplayedAndMovedRequestsNeverReachAResource() throws Exception {
        CoapEndpoint lamp = lamp("events");
        flat.join("phone").call(flat.clientOf(lamp, "lamp/state?to=1"), put("on"), "lamp");
        byte[] recorded = requestsOnTheWire.get(0);

        assertThat(sendRaw(lamp, Code.PUT, "lamp/state?to=1", "on".getBytes(ISO_8859_1)))
                .isEqualTo("4.01 NOT_SEALED");
        assertThat(sendRaw(lamp, Code.PUT, "lamp/state?to=1", recorded)).isEqualTo("4.01 DUPLICATE");
        assertThat(sendRaw(lamp, Code.POST, "lamp/state?to=1", recorded)).isEqualTo("4.01 BAD_PROOF");
        assertThat(sendRaw(lamp, Code.PUT, "lamp/state?to=2", recorded)).isEqualTo("4.01 BAD_PROOF");
        assertThat(sendRaw(lamp, Code.PUT, "lamp?to=1", recorded)).isEqualTo("4.01 BAD_PROOF");
        assertThat(sendRaw(lamp, Code.PUT, "other", recorded)).isEqualTo("4.01 NO_CHANNEL");
        assertThat(sendRaw(lamp, Code.PUT, "", recorded)).isEqualTo("4.01 MALFORMED");
        assertThat(handled).hasSize(1);
        assertThat(flat.clientOf(lamp, ".well-known/core").get().getResponseText())
                .contains("</lamp/state>");
    }

    @Test
    void aRestartedServerTakesNoOldCommandButTheNext() throws Exception {
        assertFails(Reason.NO_CHANNEL, () -> flat.join("phone"));
        flat.openChannel("commands");
        DirectCoap phone = flat.join("phone");
        phone.call(flat.clientOf(lamp("commands"), "lamp/state"), put("on"), "lamp");

        CoapEndpoint restarted = lamp("commands");
        assertThat(sendRaw(restarted, Code.PUT, "lamp/state", requestsOnTheWire.get(0)))
                .isEqualTo("4.01 BEFORE_JOIN");
        phone.call(flat.clientOf(restarted, "lamp/state"), put("off"), "lamp");
        assertThat(handled).containsExactly("phone PUT  on", "phone PUT  off");
    }

    @Test
    void aResponseFitsOnlyItsOwnRequest() {
        CoapClient coap = flat.clientOf(lamp("events"), "lamp/state");
        DirectCoap phone = flat.join("phone");
        phone.call(coap, Request.newGet(), "lamp");

        onThePathOut = response -> response.setPayload(responsesOnTheWire.get(0));
        assertFails(Reason.OUTCOME_UNKNOWN, () -> phone.call(coap, Request.newGet(), "lamp"))
                .withMessageContaining("BAD_PROOF");
    }

    @Test
    void anotherMemberOfTheChannelCannotAnswerInTheServersPlace() {
        CoapClient coap = flat.clientOf(lamp("events"), "lamp/state");
        DirectCoap phone = flat.join("phone");
        assertFails(Reason.WRONG_RESPONDER, () -> phone.call(coap, Request.newGet(), "fridge"))
                .withMessage("cannot call 'lamp/state': lamp answered, and not 'fridge'");
    }

    @Test
    void anUnprotectedServersAnswerIsNeitherTakenNorQuoted() {
        flat.openChannel("events");
        CoapClient coap = flat.clientOf(flat.serve(null, resources()), "lamp/state");
        DirectCoap phone = flat.join("phone");
        assertFails(Reason.OUTCOME_UNKNOWN, () -> phone.call(coap, Request.newGet(), "lamp"))
                .withMessageEndingWith("an unsealed 2.05; check that the server protects this path");
    }

    @ParameterizedTest
    @ValueSource(strings = {"commands", "events"})
    void aRefusedRequestIsSealedAgainOnlyIfItsKeyIsRetiredAndItIsNoCommand(String kind) {
        CoapClient coap = flat.clientOf(lamp(kind), "lamp/state");
        DirectCoap phone = flat.join("phone");
        onThePathIn = request -> request.setPayload("junk");
        assertFails(Reason.OUTCOME_UNKNOWN, () -> phone.call(coap, put("on"), "lamp"));
        assertThat(requestsOnTheWire).hasSize(1);

        onThePathIn = request -> {
            onThePathIn = later -> {};
            request.setPayload("junk");
            flat.join("newcomer");
        };
        if (kind.equals("commands")) {
            assertFails(Reason.OUTCOME_UNKNOWN, () -> phone.call(coap, put("on"), "lamp"));
            assertThat(handled).isEmpty();
        } else {
            assertThat(phone.call(coap, put("on"), "lamp").isSuccess()).isTrue();
            assertThat(handled).hasSize(1);
        }
    }

    @Test
    void aRequestThatWasCarriedOutIsNeverReportedAsDenied() {
        CoapClient coap = flat.clientOf(lamp("events"), "lamp/state");
        DirectCoap phone = flat.join("phone");
        CoapResource meddler = new CoapResource("lamp").add(new CoapResource("state") {
            @Override
            public void handlePUT(CoapExchange exchange) {
                try {
                    coap.advanced(Request.newPut().setPayload(exchange.getRequestPayload()));
                } catch (Exception e) {
                    throw new IllegalStateException(e);
                }
                flat.keys.deleteUserLevel("flat", "phone");
                exchange.respond(ResponseCode.UNAUTHORIZED);
            }
        });
        CoapClient detour = flat.clientOf(flat.serve(null, meddler), "lamp/state");

        assertFails(Reason.OUTCOME_UNKNOWN, () -> phone.call(detour, put("on"), "lamp"));
        assertThat(handled).containsExactly("phone PUT  on");
    }

    @Test
    void aRequestWithNoUriGoesWhereEachClientPoints() {
        CoapEndpoint lamp = lamp("events");
        DirectCoap phone = flat.join("phone");
        Request get = Request.newGet();

        assertThat(phone.call(flat.clientOf(lamp, "lamp/state"), get, "lamp").getCode())
                .isEqualTo(ResponseCode.CONTENT);
        assertThat(phone.call(flat.clientOf(lamp, "lamp/nothing"), get, "lamp").getCode())
                .isEqualTo(ResponseCode.NOT_FOUND);
    }

    @Test
    void aRequestTooLargeForTheServerNamesTheSetting() {
        CoapClient coap = flat.clientOf(lamp("events"), "lamp/state");
        DirectCoap phone = flat.join("phone");

        assertFails(Reason.OUTCOME_UNKNOWN, () -> phone.call(coap, put("x".repeat(9000)), "lamp"))
                .withMessageContaining("MAX_RESOURCE_BODY_SIZE");
    }

    @Test
    void aCallerWhoHasLeftIsRefused() {
        CoapClient coap = flat.clientOf(lamp("events"), "lamp/state");
        DirectCoap phone = flat.join("phone");
        phone.call(coap, put("on"), "lamp");

        flat.keys.deleteUserLevel("flat", "phone");
        AtomicReference<Reason> reason = new AtomicReference<>();
        await().until(() -> {
            try {
                phone.call(coap, put("off"), "lamp");
            } catch (PrisecException e) {
                reason.set(e.reason());
            }
            return reason.get() == Reason.DENIED;
        });
        handled.clear();
        assertFails(Reason.DENIED, () -> phone.call(coap, put("off"), "lamp"));
        assertThat(handled).isEmpty();
    }

    @Test
    void whatCouldStandForTwoRequestsIsRefusedBeforeItLeaves() {
        CoapClient coap = flat.clientOf(lamp("events"), "lamp/state");
        DirectCoap phone = flat.join("phone");
        for (Consumer<Request> alter : List.<Consumer<Request>>of(
                request -> request.getOptions().addUriQuery("a=1&b=2"),
                request -> request.getOptions().addUriQuery(""),
                request -> request.getOptions().addUriPath("a/b"),
                request -> request.getOptions().setUriPath("fridge"),
                Request::setObserve)) {
            Request request = Request.newGet().setURI(coap.getURI());
            alter.accept(request);
            assertThatThrownBy(() -> phone.call(coap, request, "lamp")).isInstanceOf(InvalidInputException.class);
        }
        assertThat(requestsOnTheWire).isEmpty();
    }

    private CoapEndpoint lamp(String kind) {
        flat.openChannel(kind);
        CoapEndpoint endpoint = flat.serve("lamp", resources());
        endpoint.addInterceptor(new MessageInterceptorAdapter() {
            @Override
            public void receiveRequest(Request request) {
                requestsOnTheWire.add(request.getPayload());
                onThePathIn.accept(request);
            }

            @Override
            public void sendResponse(Response response) {
                responsesOnTheWire.add(response.getPayload());
                onThePathOut.accept(response);
            }
        });
        return endpoint;
    }

    /** It accepts first and answers later from another thread, as a slow resource does. */
    private CoapResource resources() {
        return new CoapResource("lamp").add(new CoapResource("state") {
            @Override
            public void handleRequest(Exchange raw) {
                CoapExchange exchange = new CoapExchange(raw);
                String seen = String.join(
                        " ",
                        DirectCoap.callerOf(exchange).orElse("nobody"),
                        exchange.getRequestCode().name(),
                        exchange.getRequestOptions().getUriQueryString(),
                        exchange.getRequestText());
                handled.add(seen);
                exchange.accept();
                new Thread(() -> exchange.respond(seen)).start();
            }
        });
    }

    private String sendRaw(CoapEndpoint server, Code method, String path, byte[] payload) throws Exception {
        Request request = new Request(method).setPayload(payload);
        Response response = flat.clientOf(server, path).advanced(request).advanced();
        return response.getCode() + " " + response.getPayloadString();
    }

    private static Request put(String body) {
        return Request.newPut().setPayload(body);
    }
}
