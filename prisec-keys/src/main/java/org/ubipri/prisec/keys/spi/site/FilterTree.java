package org.ubipri.prisec.keys.spi.site;

import static java.util.Objects.requireNonNull;
import static org.ubipri.prisec.keys.spi.site.TopicPattern.MANY;
import static org.ubipri.prisec.keys.spi.site.TopicPattern.ONE;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** Values under topic filters, in a tree of their segments, so that a search passes only the filters near its own. */
final class FilterTree<V> {
    private final Map<String, FilterTree<V>> children = new HashMap<>();
    private final List<V> values = new ArrayList<>();

    void add(TopicFilter filter, V value) {
        FilterTree<V> node = this;
        for (String segment : filter.segments()) {
            node = node.children.computeIfAbsent(segment, absent -> new FilterTree<>());
        }
        node.values.add(value);
    }

    /** For a value that was added under this filter. */
    void remove(TopicFilter filter, V value) {
        remove(filter.segments(), 0, value);
    }

    /** The values whose filters share a topic with the filter or topic that has these segments, in no order. */
    List<V> overlapping(List<String> segments) {
        List<V> found = new ArrayList<>();
        collect(segments, 0, found);
        return found;
    }

    private void remove(List<String> segments, int depth, V value) {
        if (depth == segments.size()) {
            values.remove(value);
            return;
        }
        FilterTree<V> child = requireNonNull(children.get(segments.get(depth)));
        child.remove(segments, depth + 1, value);
        if (child.values.isEmpty() && child.children.isEmpty()) {
            children.remove(segments.get(depth));
        }
    }

    private void collect(List<String> segments, int depth, List<V> found) {
        String segment = depth < segments.size() ? segments.get(depth) : null;
        if (MANY.equals(segment)) {
            collectAll(found);
            return;
        }
        FilterTree<V> rest = children.get(MANY);
        if (rest != null) {
            found.addAll(rest.values);
        }
        if (segment == null) {
            found.addAll(values);
            return;
        }
        for (String step : segment.equals(ONE) ? children.keySet() : List.of(segment, ONE)) {
            FilterTree<V> child = children.get(step);
            if (child != null && !step.equals(MANY)) {
                child.collect(segments, depth + 1, found);
            }
        }
    }

    private void collectAll(List<V> found) {
        found.addAll(values);
        children.values().forEach(child -> child.collectAll(found));
    }
}
