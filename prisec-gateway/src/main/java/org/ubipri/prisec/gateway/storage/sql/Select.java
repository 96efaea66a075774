package org.ubipri.prisec.gateway.storage.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Stream;

/** A query with optional conditions. Its text comes from the code, and every value is bound. */
public final class Select {
    private final String head;
    private final StringJoiner conditions = new StringJoiner(" AND ", " WHERE ", "").setEmptyValue("");
    private final List<Object> values = new ArrayList<>();

    /** It has a {@code ?} for each of its values. */
    public record Condition(String text, List<Object> values) {}

    public Select(String head) {
        this.head = head;
    }

    /** Adds a condition with one {@code ?}. */
    public Select and(String condition, Object value) {
        conditions.add(condition);
        values.add(value);
        return this;
    }

    public Select and(List<Condition> more) {
        for (Condition condition : more) {
            conditions.add(condition.text());
            values.addAll(condition.values());
        }
        return this;
    }

    /** As {@link #and(String, Object)}, if there is a value. */
    public Select where(String condition, Optional<?> value) {
        return value.isPresent() ? and(condition, value.get()) : this;
    }

    public <T> List<T> first(int limit, String order, Sql sql, Function<Row, T> mapper) {
        Object[] bound = Stream.concat(values.stream(), Stream.of(limit)).toArray();
        return sql.list(head + conditions + " ORDER BY " + order + " FETCH FIRST ? ROWS ONLY", mapper, bound);
    }
}
