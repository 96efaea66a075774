package org.ubipri.prisec.keys.spi.site;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.ubipri.prisec.keys.spi.site.TopicPattern.MANY;
import static org.ubipri.prisec.keys.spi.site.TopicPattern.ONE;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** The topics of one pattern, less those of some others. */
public final class TopicSet {
    /** A deeper topic is its own scope, which bounds the work that one request can cause. */
    private static final int DEEPEST_SHARED_SCOPE = 16;

    private final TopicPattern pattern;
    private final List<TopicPattern> exceptions;
    private final TopicFilter filter;

    TopicSet(TopicPattern pattern, List<TopicPattern> exceptions) {
        this.pattern = pattern;
        this.exceptions = exceptions;
        this.filter = pattern.filter();
    }

    public static TopicSet of(TopicFilter filter) {
        return new TopicSet(TopicPattern.of(filter), List.of());
    }

    /** The narrowest filter that has all of the pattern's topics. It may have others too. */
    public TopicFilter filter() {
        return filter;
    }

    public boolean matches(String topic) {
        boolean near = filter.matches(topic);
        if (!near || isFilter()) {
            return near;
        }
        List<String> segments = TopicFilter.split(topic);
        return pattern.matches(segments) && exceptions.stream().noneMatch(excepted -> excepted.matches(segments));
    }

    /** Whether some topic is in both. */
    public boolean overlaps(TopicSet other) {
        List<TopicPattern> ofEither = new ArrayList<>(exceptions);
        ofEither.addAll(other.exceptions);
        return filter.overlaps(other.filter)
                && ((isFilter() && other.isFilter()) || shareATopic(pattern, other.pattern, ofEither));
    }

    public boolean overlaps(TopicFilter other) {
        return overlaps(of(other));
    }

    /** Whether it has every topic of {@code other}. */
    public boolean covers(TopicFilter other) {
        if (isFilter()) {
            return filter.covers(other);
        }
        TopicPattern theirs = TopicPattern.of(other);
        return !shareATopic(theirs, theirs, List.of(pattern))
                && exceptions.stream().noneMatch(excepted -> shareATopic(theirs, excepted, List.of()));
    }

    boolean isFilter() {
        return exceptions.isEmpty() && pattern.isFilter();
    }

    /**
     * A filter that has {@code topic}, and no other topic from outside the set. From the last segment to the
     * first, it puts {@code +} for each one that no pattern still in question names. Every topic of the result gives the
     * same result, so a writer never has two keys for one topic, whose messages a broker could swap.
     */
    TopicFilter scopeAround(TopicFilter topic) {
        List<String> scope = new ArrayList<>(topic.segments());
        if (scope.size() > DEEPEST_SHARED_SCOPE || !matches(topic.toString())) {
            return topic;
        }
        List<List<String>> inQuestion = new ArrayList<>(pattern.ofLength(scope.size()));
        exceptions.forEach(excepted -> inQuestion.addAll(excepted.ofLength(scope.size())));
        for (int i = scope.size() - 1; i >= 0; i--) {
            int index = i;
            String segment = scope.get(index);
            if (inQuestion.stream().allMatch(each -> each.get(index).equals(ONE))) {
                scope.set(index, ONE);
            }
            inQuestion.removeIf(
                    each -> !each.get(index).equals(ONE) && !each.get(index).equals(segment));
        }
        String text = String.join("/", scope);
        // A + is longer than an empty segment.
        return text.getBytes(UTF_8).length > TopicFilter.MAX_BYTES ? topic : TopicFilter.parse(text);
    }

    /** How far the start of some topic has come in two patterns, and in each exception. */
    private record Progress(int inOne, int inOther, List<BitSet> inExceptions) {}

    /**
     * Searches for a topic of both patterns and of no exception. Where both take any segment it tries only {@code +},
     * which equals no fixed segment and so is the least likely to meet an exception.
     */
    private static boolean shareATopic(TopicPattern one, TopicPattern other, List<TopicPattern> exceptions) {
        List<BitSet> atStart = new ArrayList<>();
        exceptions.forEach(excepted -> atStart.add(excepted.from(0)));
        Deque<Progress> waiting = new ArrayDeque<>(List.of(new Progress(0, 0, atStart)));
        Set<Progress> seen = new HashSet<>();
        while (!waiting.isEmpty()) {
            Progress now = waiting.remove();
            if (seen.add(now)) {
                if (one.stepAt(now.inOne()) == null && other.stepAt(now.inOther()) == null) {
                    if (!isExcepted(now, exceptions)) {
                        return true;
                    }
                } else {
                    waiting.addAll(next(now, one, other, exceptions));
                }
            }
        }
        return false;
    }

    private static List<Progress> next(
            Progress now, TopicPattern one, TopicPattern other, List<TopicPattern> exceptions) {
        String mine = one.stepAt(now.inOne());
        String theirs = other.stepAt(now.inOther());
        List<Progress> next = new ArrayList<>();
        if (MANY.equals(mine)) {
            next.add(new Progress(now.inOne() + 1, now.inOther(), now.inExceptions()));
        }
        if (MANY.equals(theirs)) {
            next.add(new Progress(now.inOne(), now.inOther() + 1, now.inExceptions()));
        }
        if (mine != null && theirs != null && (isWild(mine) || isWild(theirs) || mine.equals(theirs))) {
            String segment = isWild(mine) ? theirs : mine;
            List<BitSet> after = new ArrayList<>();
            for (int i = 0; i < exceptions.size(); i++) {
                after.add(exceptions.get(i).after(now.inExceptions().get(i), isWild(segment) ? ONE : segment));
            }
            next.add(new Progress(now.inOne() + advance(mine), now.inOther() + advance(theirs), after));
        }
        return next;
    }

    private static boolean isExcepted(Progress end, List<TopicPattern> exceptions) {
        for (int i = 0; i < exceptions.size(); i++) {
            if (exceptions.get(i).isEnd(end.inExceptions().get(i))) {
                return true;
            }
        }
        return false;
    }

    private static boolean isWild(String step) {
        return step.equals(ONE) || step.equals(MANY);
    }

    private static int advance(String step) {
        return step.equals(MANY) ? 0 : 1;
    }
}
