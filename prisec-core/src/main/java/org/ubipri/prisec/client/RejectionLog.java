package org.ubipri.prisec.client;

import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.spi.util.TokenBucket;

/** The rejection listener of a program that has set none. Anyone can cause rejections, so warnings have a budget. */
final class RejectionLog implements Consumer<Rejection> {
    private static final Logger LOG = Logger.getLogger(PrisecClient.class.getName());
    private static final int LINES_PER_SECOND = 1;
    private static final int LINE_BURST = 100;

    private final LongSupplier clock;
    private final TokenBucket budget;
    private long withheldWarnings;

    RejectionLog(LongSupplier clock) {
        this.clock = clock;
        this.budget = new TokenBucket(LINES_PER_SECOND, LINE_BURST, clock.getAsLong());
    }

    @Override
    public synchronized void accept(Rejection rejection) {
        boolean aboutMany =
                rejection.reason() == Reason.MISSED || rejection.count().orElse(0) != 1;
        if (rejection.reason() == Reason.DUPLICATE) {
            LOG.log(Level.FINE, "{0}", rejection);
        } else if (aboutMany || budget.tryTake(clock.getAsLong())) {
            LOG.warning(rejection
                    + (withheldWarnings < 2 ? "" : "; " + (withheldWarnings - 1) + " more were logged at level FINE"));
            withheldWarnings = 0;
        } else if (withheldWarnings++ == 0) {
            LOG.warning(rejection + "; those that follow closely are logged at level FINE");
        } else {
            LOG.log(Level.FINE, "{0}", rejection);
        }
    }
}
