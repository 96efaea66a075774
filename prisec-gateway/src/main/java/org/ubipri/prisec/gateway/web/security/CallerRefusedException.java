package org.ubipri.prisec.gateway.web.security;

import org.springframework.security.authentication.AccountStatusException;
import org.ubipri.prisec.gateway.web.Problem;

/** The token is genuine and is refused all the same, so its holder is told why and is named in the audit trail. */
public final class CallerRefusedException extends AccountStatusException {
    private final String actor;
    private final Problem problem;

    private CallerRefusedException(String actor, Problem problem) {
        super(String.valueOf(problem.getMessage()));
        this.actor = actor;
        this.problem = problem;
    }

    public static CallerRefusedException ended(String actor, String detail) {
        return new CallerRefusedException(actor, Problem.unauthorized(detail));
    }

    public static CallerRefusedException withoutScope(String actor, String detail) {
        return new CallerRefusedException(actor, new Problem(Problem.Code.FORBIDDEN, detail));
    }

    String actor() {
        return actor;
    }

    Problem problem() {
        return problem;
    }
}
