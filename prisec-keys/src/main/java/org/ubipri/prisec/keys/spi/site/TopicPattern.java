package org.ubipri.prisec.keys.spi.site;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spi.topics.TopicFilter;

/**
 * An MQTT filter in which one segment may be {@code {path}}, which stands for one or more segments. It is matched as a
 * list of steps, and a position is the number of steps that a topic has passed so far.
 */
public final class TopicPattern {
    static final String PATH = "{path}";

    /** The step that takes any one segment. */
    static final String ONE = "+";

    /** The step that takes any number of segments. Unlike in a filter, it need not be the last. */
    static final String MANY = "#";

    private final List<String> steps;

    private TopicPattern(List<String> steps) {
        this.steps = steps;
    }

    public static TopicPattern parse(String text) {
        List<String> steps = new ArrayList<>(TopicFilter.parse(text).segments());
        int path = steps.indexOf(PATH);
        if (path != steps.lastIndexOf(PATH)) {
            throw new InvalidInputException(Text.quote(text) + " has {path} twice; use + in place of one");
        }
        if (path >= 0) {
            steps.set(path, ONE);
            steps.add(path + 1, MANY);
        }
        return new TopicPattern(steps);
    }

    /** For a filter from a device, in which braces mean nothing. */
    public static TopicPattern of(TopicFilter filter) {
        return new TopicPattern(filter.segments());
    }

    /** The narrowest filter that has all of its topics. */
    public TopicFilter filter() {
        int many = steps.indexOf(MANY);
        return TopicFilter.parse(String.join("/", many < 0 ? steps : steps.subList(0, many + 1)));
    }

    public boolean matches(List<String> topic) {
        BitSet positions = from(0);
        for (String segment : topic) {
            positions = after(positions, segment);
        }
        return isEnd(positions);
    }

    /** Whether {@link #filter} has no other topics. */
    boolean isFilter() {
        int many = steps.indexOf(MANY);
        return many < 0 || many == steps.size() - 1;
    }

    /** With another step at {@code index}, which must come before any {@code {path}}. */
    TopicPattern with(int index, String step) {
        List<String> changed = new ArrayList<>(steps);
        changed.set(index, step);
        return new TopicPattern(changed);
    }

    /** Null at the end. */
    @Nullable
    String stepAt(int position) {
        return position < steps.size() ? steps.get(position) : null;
    }

    /** The position, and those that it leads to with no further segment. */
    BitSet from(int position) {
        int last = position;
        while (MANY.equals(stepAt(last))) {
            last++;
        }
        BitSet positions = new BitSet();
        positions.set(position, last + 1);
        return positions;
    }

    BitSet after(BitSet positions, String segment) {
        BitSet next = new BitSet();
        for (int at = positions.nextSetBit(0); at >= 0; at = positions.nextSetBit(at + 1)) {
            String step = stepAt(at);
            if (MANY.equals(step)) {
                next.or(from(at));
            } else if (ONE.equals(step) || segment.equals(step)) {
                next.or(from(at + 1));
            }
        }
        return next;
    }

    boolean isEnd(BitSet positions) {
        return positions.get(steps.size());
    }

    /** Filters with no {@code #} that together have its topics of this many segments. */
    List<List<String>> ofLength(int length) {
        int many = steps.indexOf(MANY);
        if (many < 0) {
            return steps.size() == length ? List.of(steps) : List.of();
        }
        List<List<String>> filters = new ArrayList<>();
        for (int taken = 0; many + taken <= length; taken++) {
            List<String> expanded = new ArrayList<>(steps);
            expanded.remove(many);
            expanded.addAll(many, Collections.nCopies(taken, ONE));
            filters.addAll(new TopicPattern(expanded).ofLength(length));
        }
        return filters;
    }
}
