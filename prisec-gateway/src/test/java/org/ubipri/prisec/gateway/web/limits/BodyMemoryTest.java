package org.ubipri.prisec.gateway.web.limits;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import java.io.ByteArrayInputStream;
import java.io.OutputStream;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.gateway.memory.Allowance;
import org.ubipri.prisec.gateway.memory.MemoryBudget;
import org.ubipri.prisec.gateway.web.Problem;
import org.ubipri.prisec.keys.spi.link.HeapPlan;

class BodyMemoryTest {
    private static final int MIB = 1 << 20;

    private final MemoryBudget budget = MemoryBudget.of(new HeapPlan(256 * MIB));
    private final BodyMemory memory = new BodyMemory(new HeapPlan(256 * MIB), budget);
    private final TokenConcurrency impatient = new TokenConcurrency(100, Duration.ZERO);
    private long now;

    @Test
    void whatDoesNotFitBesideTheOthersIsToldToComeAgain() {
        BodyMemory.Reservation first = memory.new Reservation(impatient.admit("a"));
        first.forBody(24 * MIB);
        BodyMemory.Reservation second = memory.new Reservation(impatient.admit("b"));

        assertThatThrownBy(() -> second.forBody(MIB)).isInstanceOfSatisfying(Problem.class, busy -> {
            assertThat(busy.toResponse().getStatusCode().value()).isEqualTo(429);
            assertThat(busy.toResponse().getHeaders().getFirst("Retry-After")).isEqualTo("1");
            assertThat(busy).hasMessageContaining("their share of the gateway's heap");
        });
        first.shrinkBodyTo(2 * MIB);
        second.forBody(MIB);
        first.forParsing(40 * MIB);
        assertThatThrownBy(() -> second.forParsing(10 * MIB)).isInstanceOf(Problem.class);
        first.close();
        second.forParsing(Long.MAX_VALUE);
    }

    @Test
    void aLongAnswerHoldsOnlyItsOwnLength() {
        BodyMemory.Reservation download = memory.new Reservation(impatient.admit("a"));
        BodyMemory.Reservation other = memory.new Reservation(impatient.admit("b"));

        download.forExport(() -> new byte[8 * MIB]);

        assertThatThrownBy(() -> other.forExport(() -> new byte[41 * MIB])).isInstanceOf(Problem.class);
        assertThat(other.forExport(() -> new byte[5])).hasSize(5);
    }

    @Test
    void aShortFileWaitsForNoDownloadUnlessItMayHaveAliases() {
        memory.new Reservation(impatient.admit("download")).forExport(() -> new byte[14 * MIB]);

        assertThat(bodyOf("policy: standards").csv()).isEqualTo("policy: standards");
        assertThatThrownBy(bodyOf("a: &a [x]\nb: [*a]")::csv).hasMessageContaining("send the call again");
        assertThatThrownBy(bodyOf("a,b\n".repeat(10_000))::csv).hasMessageContaining("send the call again");
    }

    @Test
    void aSlowDownloadEndsOnlyWhenAnotherCallWaitsForItsMemory() throws Exception {
        TokenConcurrency concurrency = new TokenConcurrency(100, Duration.ofMinutes(2));
        Thread next =
                new Thread(() -> memory.new Reservation(concurrency.admit("b")).forExport(() -> new byte[10 * MIB]));
        try (BodyMemory.Reservation download = memory.new Reservation(concurrency.admit("a"))) {
            download.forExport(() -> new byte[14 * MIB]);
            OutputStream out = new LargeResponse(download, () -> now).paced(OutputStream.nullOutputStream());
            now += 61_000;
            out.write(new byte[64_000]);
            next.start();
            await().atMost(Duration.ofMinutes(1)).until(download::keepsOthersWaiting);
            out.write(new byte[1]);

            now += 2000;

            assertThatThrownBy(() -> out.write(new byte[1])).hasMessageContaining("too slowly");
        }
        next.join();
    }

    @Test
    void aCallThatIsBeingAnsweredHoldsNothingThatOtherProtocolsShare() throws InterruptedException {
        BodyMemory.Reservation seal = memory.new Reservation(impatient.admit("a"));
        seal.forParsing(Long.MAX_VALUE);
        Allowance.Claim upload = budget.incoming().ask(32 * MIB, () -> {});
        assertThat(upload.await(Duration.ZERO)).isFalse();

        new LargeResponse(seal, () -> now).paced(OutputStream.nullOutputStream());

        assertThat(upload.await(Duration.ZERO)).isTrue();
    }

    @Test
    void aCallThatIsNeverRepeatedIsNotRefusedForItsTokensOtherCalls() {
        TokenConcurrency concurrency = new TokenConcurrency(1, Duration.ZERO);
        concurrency.admit("network server");

        concurrency.admitWithoutLimit("network server").close();

        assertThatThrownBy(() -> concurrency.admit("network server"))
                .hasMessageContaining("1 calls running or waiting");
    }

    @Test
    void tokensGetMemoryInRotation() throws InterruptedException {
        TokenConcurrency concurrency = new TokenConcurrency(100, Duration.ofMinutes(2));
        List<String> served = new CopyOnWriteArrayList<>();
        List<Thread> calls = new ArrayList<>();
        try (BodyMemory.Reservation first = memory.new Reservation(concurrency.admit("busy"))) {
            first.forParsing(Long.MAX_VALUE);
            for (String token : List.of("busy", "busy", "busy", "other")) {
                Thread call = new Thread(() -> {
                    try (BodyMemory.Reservation claim = memory.new Reservation(concurrency.admit(token))) {
                        claim.forParsing(Long.MAX_VALUE);
                        served.add(token);
                    }
                });
                calls.add(call);
                call.start();
                await().atMost(Duration.ofMinutes(1)).until(() -> call.getState() == Thread.State.TIMED_WAITING);
            }
        }
        for (Thread call : calls) {
            call.join();
        }

        assertThat(served).containsExactly("busy", "other", "busy", "busy");
    }

    @Test
    void aCallThatWaitsToBeReceivedDoesNotStopTheOneThatItWaitsFor() throws InterruptedException {
        TokenConcurrency concurrency = new TokenConcurrency(100, Duration.ofMinutes(1));
        Thread next = new Thread(() -> memory.new Reservation(concurrency.admit("a")).forBody(MIB));
        try (BodyMemory.Reservation first = memory.new Reservation(concurrency.admit("a"))) {
            first.forBody(24 * MIB);
            next.start();
            await().atMost(Duration.ofMinutes(1)).until(() -> next.getState() == Thread.State.TIMED_WAITING);

            first.forParsing(MIB);

            assertThat(next.getState()).isEqualTo(Thread.State.TIMED_WAITING);
        }
        next.join();
    }

    @Test
    void aTrickleDoesNotKeepItsMemory() {
        RequestContent body = bodyOf(() -> {
            now++;
            return ' ';
        });

        assertThatThrownBy(body::fields).hasMessageContaining("slower than the limit of 32 kB a second");
    }

    private RequestContent bodyOf(String text) {
        return bodyOf(new ByteArrayInputStream(text.getBytes(UTF_8))::read);
    }

    private RequestContent bodyOf(IntSupplier bytes) {
        ServletInputStream in = new ServletInputStream() {
            @Override
            public int read() {
                return bytes.getAsInt();
            }

            @Override
            public boolean isFinished() {
                return false;
            }

            @Override
            public boolean isReady() {
                return true;
            }

            @Override
            public void setReadListener(ReadListener listener) {}
        };
        HttpServletRequest request = (HttpServletRequest) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {HttpServletRequest.class},
                (proxy, method, arguments) -> method.getName().equals("getInputStream") ? in : (Object) (-1L));
        return new RequestContent(
                request, new WebLimits(MIB, MIB, 64, 10, 8), memory.new Reservation(impatient.admit("a")), () -> now);
    }
}
