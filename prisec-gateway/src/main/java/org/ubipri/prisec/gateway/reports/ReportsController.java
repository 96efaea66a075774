package org.ubipri.prisec.gateway.reports;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.envelope.internal.RequestHeader;
import org.ubipri.prisec.gateway.Futures;
import org.ubipri.prisec.gateway.web.Allows;
import org.ubipri.prisec.gateway.web.Answers;
import org.ubipri.prisec.gateway.web.Call;
import org.ubipri.prisec.gateway.web.Problem;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.Scope;
import org.ubipri.prisec.internal.Fields;
import org.ubipri.prisec.keys.internal.Reports;

@RestController
final class ReportsController {
    private static final long WAIT_SECONDS = 40;

    private final ReportDesk.Source desk;

    ReportsController(ReportDesk.Source desk) {
        this.desk = desk;
    }

    @Allows(Scope.REPORTS)
    @PostMapping("/api/v1/reports")
    ResponseEntity<byte[]> report(Call call) {
        Fields query = call.query("event");
        Optional<String> event = query.optional("event", query::text);
        byte[] body = call.body().start(RequestHeader.MAX_FRAME_BYTES + 1);
        if (Webhook.isJson(body)) {
            return Answers.ok(Webhook.uplinkIn(call.fields(), event)
                    .map(this::publishUplink)
                    .orElseGet(() -> unpublished().with("detail", "this is no uplink with a payload")));
        }
        if (event.isPresent()) {
            throw new InvalidInputException("the event is not in JSON; set the integration's payload encoding to JSON");
        }
        if (body.length == 0) {
            throw new InvalidInputException("the body is empty; send a REPORT frame, or a network server's webhook");
        }
        return Answers.ok(publish(body));
    }

    /** A network server suspends a webhook that keeps failing, so one refused device would silence all the others. */
    private Resource publishUplink(byte[] frame) {
        try {
            return publish(frame);
        } catch (PrisecException refusal) {
            Problem problem = Problem.of(refusal);
            if (problem.isPassing()) {
                throw problem;
            }
            Resource answer = unpublished();
            answer.putAll(problem.toItem());
            return answer;
        }
    }

    private Resource publish(byte[] frame) {
        if (frame.length > RequestHeader.MAX_FRAME_BYTES) {
            throw new PrisecException(
                    Reason.TOO_LARGE, "a report is limited to " + RequestHeader.MAX_FRAME_BYTES + " bytes");
        }
        CompletableFuture<Reports.Publication> publishing = desk.get().publish(frame);
        Reports.Publication published = Futures.outcomeOf(publishing
                .orTimeout(WAIT_SECONDS, SECONDS)
                .exceptionallyCompose(failure -> CompletableFuture.failedFuture(
                        failure instanceof TimeoutException
                                ? new PrisecException(
                                        Reason.UNREACHABLE, "the broker is slow; send the same frame again")
                                : failure)));
        return new Resource()
                .with("published", true)
                .with("device", published.device())
                .with("topic", published.topic());
    }

    private static Resource unpublished() {
        return new Resource().with("published", false);
    }
}
