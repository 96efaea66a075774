package org.ubipri.prisec.keys.spi.site;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** Compares seeded sets with regular expressions, on every topic of up to seven segments. */
class TopicSetTest {
    private static final List<String> TOPICS = topics();

    private final Random random = new Random(Long.getLong("test.seed", 1));
    private final Map<String, BitSet> members = new HashMap<>();

    /** {@code expected} has the indexes of its topics. */
    private record Sample(List<String> texts, TopicSet set, BitSet expected) {}

    @Test
    void matchingOverlapAndCoverAreExact() {
        int overlapping = 0;
        int covering = 0;
        for (int round = 0; round < 1000; round++) {
            Sample one = sample();
            Sample other = sample();
            String filter = pattern().replace("{path}", "+");
            BitSet outside = (BitSet) membersOf(filter).clone();
            outside.andNot(one.expected());
            boolean overlaps = one.expected().intersects(other.expected());

            assertThat(one.set().overlaps(other.set()))
                    .as("%s overlaps %s", one.texts(), other.texts())
                    .isEqualTo(overlaps);
            assertThat(one.set().covers(TopicFilter.parse(filter)))
                    .as("%s covers %s", one.texts(), filter)
                    .isEqualTo(outside.isEmpty());
            for (int i = random.nextInt(50); i < TOPICS.size(); i += 50) {
                assertThat(one.set().matches(TOPICS.get(i)))
                        .isEqualTo(one.expected().get(i));
            }
            overlapping += overlaps ? 1 : 0;
            covering += outside.isEmpty() ? 1 : 0;
        }
        assertThat(List.of(overlapping, covering)).allMatch(count -> count > 50 && count < 950);
    }

    @Test
    void theScopesDivideASetAndNeverReachOutside() {
        for (int round = 0; round < 60; round++) {
            Sample sample = sample();
            Map<TopicFilter, BitSet> byScope = new HashMap<>();
            sample.expected().stream()
                    .forEach(i -> byScope.computeIfAbsent(
                                    sample.set().scopeAround(TopicFilter.parse(TOPICS.get(i))), any -> new BitSet())
                            .set(i));

            byScope.forEach((scope, topics) -> assertThat(membersOf(scope.toString()))
                    .as("the topics of %s in %s", scope, sample.texts())
                    .isEqualTo(topics));
        }
    }

    private Sample sample() {
        List<String> texts =
                Stream.generate(this::pattern).limit(1 + random.nextInt(3)).toList();
        List<String> except = texts.subList(1, texts.size());
        BitSet expected = (BitSet) membersOf(texts.get(0)).clone();
        except.forEach(text -> expected.andNot(membersOf(text)));
        TopicSet set = new TopicSet(
                TopicPattern.parse(texts.get(0)),
                except.stream().map(TopicPattern::parse).toList());
        return new Sample(texts, set, expected);
    }

    private String pattern() {
        List<String> segments = new ArrayList<>(List.of("z"));
        for (int left = random.nextInt(4); left > 0; left--) {
            segments.add(List.of("a", "b", "+", "{path}").get(random.nextInt(segments.contains("{path}") ? 3 : 4)));
        }
        return String.join("/", segments) + (random.nextBoolean() ? "/#" : "");
    }

    private BitSet membersOf(String pattern) {
        return members.computeIfAbsent(pattern, text -> {
            Pattern regex = Pattern.compile(
                    text.replace("+", "[^/]*").replace("{path}", ".*").replace("/#", "(/.*)?"));
            BitSet found = new BitSet();
            for (int i = 0; i < TOPICS.size(); i++) {
                found.set(i, regex.matcher(TOPICS.get(i)).matches());
            }
            return found;
        });
    }

    private static List<String> topics() {
        List<String> all = new ArrayList<>(List.of("z"));
        for (int i = 0; all.get(i).length() < "z/1/2/3/4/5/6".length(); i++) {
            for (String segment : List.of("a", "b", "x")) {
                all.add(all.get(i) + "/" + segment);
            }
        }
        return all;
    }
}
