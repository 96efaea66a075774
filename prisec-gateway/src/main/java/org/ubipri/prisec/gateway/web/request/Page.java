package org.ubipri.prisec.gateway.web.request;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.spi.text.Fields;

/**
 * The part of a list that was asked for.
 *
 * @param after the {@code next} of the page before; empty for the first
 * @param filters the whole query
 */
public record Page(int limit, String after, Fields filters) {
    private static final long DEFAULT_LIMIT = 100;
    private static final long MAX_LIMIT = 1000;

    static Page read(Fields query) {
        return new Page(
                query.optionalNumber("limit", 1, MAX_LIMIT)
                        .orElse(DEFAULT_LIMIT)
                        .intValue(),
                query.optional("after", query::text).orElse(""),
                query);
    }

    /** For a list whose cursors are numbers. */
    public Optional<Long> afterNumber() {
        return filters.optionalNumber("after", 0, Long.MAX_VALUE);
    }

    /** One more than is shown, to learn whether another page follows. */
    public int toFetch() {
        return limit + 1;
    }

    /** A page of the first {@link #toFetch} documents after the cursor, which is their field {@code cursor}. */
    public Resource of(List<? extends Map<String, ?>> fetched, String cursor) {
        return of(fetched, item -> String.valueOf(item.get(cursor)), item -> item);
    }

    /** A page of a whole list, in the order of its cursors. */
    public <T> Resource within(Collection<T> all, Function<T, String> cursor, Function<T, ?> document) {
        List<T> fetched = all.stream()
                .filter(item -> cursor.apply(item).compareTo(after) > 0)
                .sorted(Comparator.comparing(cursor))
                .limit(toFetch())
                .toList();
        return of(fetched, cursor, document);
    }

    public <T> Resource of(List<T> fetched, Function<T, String> cursor, Function<T, ?> document) {
        return new Resource()
                .with("items", fetched.stream().limit(limit).map(document).toList())
                .with("next", fetched.size() > limit ? cursor.apply(fetched.get(limit - 1)) : null);
    }
}
