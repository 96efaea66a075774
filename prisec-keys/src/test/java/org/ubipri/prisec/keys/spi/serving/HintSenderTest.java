package org.ubipri.prisec.keys.spi.serving;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.keys.spi.link.LinkService;
import org.ubipri.prisec.spi.protocol.Hint;
import org.ubipri.prisec.spi.topics.LinkTopics;

class HintSenderTest implements Downlink {
    private static final String A = LinkTopics.down("a");
    private static final String B = LinkTopics.down("b");

    private final List<String> sent = new ArrayList<>();
    private final Set<String> refused = new HashSet<>();
    private boolean up = true;
    private long now;
    private int repeatsOfAll;

    private final LinkService service = (LinkService) Proxy.newProxyInstance(
            getClass().getClassLoader(), new Class<?>[] {LinkService.class}, (proxy, method, arguments) -> {
                assertThat(method.getName()).isEqualTo("repeatHints");
                repeatsOfAll++;
                return null;
            });
    private final HintSender sender = new HintSender(this, service, () -> now);

    @Override
    public void send(String topic, byte[] frame, Consumer<Boolean> delivered) {
        sent.add(topic);
        delivered.accept(up && !refused.contains(topic));
    }

    @Override
    public boolean isUp() {
        return up;
    }

    @BeforeEach
    void allAreRepeatedAtTheStart() {
        sender.repeatWhatIsDue();
        assertThat(repeatsOfAll).isOne();
    }

    @Test
    void onlyWhatFailedIsRepeatedAndEverLessOften() {
        refused.add(A);
        sender.hint("a", about(1L));
        sender.hint("b", about(1L));
        sent.clear();

        pass(60_000);
        assertThat(sent).containsOnly(A).hasSize(8);

        refused.clear();
        sent.clear();
        pass(120_000);
        assertThat(sent).containsExactly(A);
        assertThat(repeatsOfAll).isOne();
    }

    @Test
    void whatFailedInAnOutageGoesOnceAsSoonAsItIsOver() {
        up = false;
        sender.hint("a", about(1L));
        sender.hint("a", about(1L));
        sender.hint("b", about());
        sent.clear();
        pass(60_000);
        assertThat(sent).isEmpty();

        up = true;
        sender.repeatWhatIsDue();
        assertThat(sent).containsExactlyInAnyOrder(A, B);
    }

    @Test
    void pastTheLimitTheStoreIsAskedAndHintsAboutRightsAreStillKept() {
        up = false;
        for (long key = 0; key <= HintSender.MOST_UNDELIVERED; key++) {
            sender.hint("a", about(key));
        }
        sender.hint("b", about());
        sent.clear();

        up = true;
        pass(1000);
        assertThat(sent).hasSize(HintSender.MOST_UNDELIVERED + 1).containsOnlyOnce(B);
        assertThat(repeatsOfAll).isEqualTo(2);
    }

    private void pass(long millis) {
        for (long end = now + millis; now < end; ) {
            now += 200;
            sender.repeatWhatIsDue();
        }
    }

    private static byte[] about(Long... keys) {
        return new Hint(List.of(keys)).encode();
    }
}
