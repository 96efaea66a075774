package org.ubipri.prisec.gateway.reports;

import java.util.Optional;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.gateway.util.Futures;
import org.ubipri.prisec.gateway.web.Problem;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.gateway.web.security.AllowedScopes;
import org.ubipri.prisec.gateway.web.security.Scope;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.text.Fields;

@RestController
final class ReportsController {

    private final ReportService.Source reports;

    ReportsController(ReportService.Source reports) {
        this.reports = reports;
    }

    @AllowedScopes(Scope.REPORTS)
    @PostMapping("/api/v1/reports")
    ResponseEntity<byte[]> report(Call call) {
        Fields query = call.query("event");
        Optional<String> event = query.optional("event", query::text);
        byte[] body = call.body().start(RequestHeader.MAX_FRAME_BYTES + 1);
        if (Webhook.isJson(body)) {
            return Webhook.uplinkIn(call.fields(), event)
                    .map(this::acceptUplink)
                    .orElseGet(() -> Responses.ok(unpublished().with("detail", "this is no uplink with a payload")));
        }
        if (event.isPresent()) {
            throw new InvalidInputException("the event is not in JSON; set the integration's payload encoding to JSON");
        }
        if (body.length == 0) {
            throw new InvalidInputException("the body is empty; send a REPORT frame, or a network server's webhook");
        }
        return accept(body);
    }

    /** A network server suspends a webhook that keeps failing, so one refused device would silence all the others. */
    private ResponseEntity<byte[]> acceptUplink(byte[] frame) {
        try {
            return accept(frame);
        } catch (PrisecException refusal) {
            Problem problem = Problem.of(refusal);
            if (problem.isTransient() && refusal.reason() != Reason.BUSY) {
                throw problem;
            }
            Resource answer = unpublished();
            answer.putAll(problem.toItem());
            return Responses.ok(answer);
        }
    }

    private ResponseEntity<byte[]> accept(byte[] frame) {
        if (frame.length > RequestHeader.MAX_FRAME_BYTES) {
            throw new PrisecException(
                    Reason.TOO_LARGE, "a report is limited to " + RequestHeader.MAX_FRAME_BYTES + " bytes");
        }
        ReportService.Receipt receipt = Futures.outcomeOf(reports.get().accept(frame));
        Resource answer = new Resource()
                .with("published", receipt.published())
                .with("device", receipt.device())
                .with("topic", receipt.topic());
        return receipt.published()
                ? Responses.ok(answer)
                : Responses.json(
                        ResponseEntity.accepted(),
                        answer.with("detail", "it is stored, and is published once the broker takes it"));
    }

    private static Resource unpublished() {
        return new Resource().with("published", false);
    }
}
