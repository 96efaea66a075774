package org.ubipri.prisec.keys.spi.site;

import java.util.Collection;
import java.util.function.Consumer;

/** Hears how far a long change has come, on the transaction's thread. It may throw, which undoes the transaction. */
public interface ProgressListener {
    /** The step from which the work can no longer be cancelled. */
    String COMMITTING = "committing";

    ProgressListener UNHEARD = (step, done, total) -> {};

    /** {@code step} is a few words for people, such as "updating keys". */
    void reached(String step, int done, int total);

    /** Works through the items as one step. */
    default <T> void forEach(String step, Collection<T> items, Consumer<T> work) {
        int done = 0;
        for (T item : items) {
            reached(step, done++, items.size());
            work.accept(item);
        }
    }
}
