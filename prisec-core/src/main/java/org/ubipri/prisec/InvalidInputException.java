package org.ubipri.prisec;

/** Something that a person typed or saved cannot be used. The message says where, what and how to fix it. */
public final class InvalidInputException extends IllegalArgumentException {
    private final String where;
    private final String problem;

    /** A problem whose place the thrower does not know; a caller that does adds it with {@link #at}. */
    public InvalidInputException(String problem) {
        this("", problem);
    }

    /** A problem at a place such as {@code profile.ramBytes} or {@code line 3, column 2}. */
    public InvalidInputException(String where, String problem) {
        super(where.isEmpty() ? problem : where + ": " + problem);
        this.where = where;
        this.problem = problem;
    }

    /** The field or position at fault; empty when it is the input as a whole. */
    public String where() {
        return where;
    }

    /** The message without its place. */
    public String problem() {
        return problem;
    }

    /** The same problem, seen from the field that holds the faulty value. */
    public InvalidInputException at(String field) {
        if (field.isEmpty()) {
            return this;
        }
        return new InvalidInputException(where.isEmpty() ? field : field + "." + where, problem);
    }
}
