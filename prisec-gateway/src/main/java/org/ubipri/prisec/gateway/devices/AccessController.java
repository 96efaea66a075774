package org.ubipri.prisec.gateway.devices;

import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.gateway.audit.AuditTrail;
import org.ubipri.prisec.gateway.environments.LevelFields;
import org.ubipri.prisec.gateway.environments.TimeField;
import org.ubipri.prisec.gateway.keys.ProofField;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.gateway.web.security.AllowedScopes;
import org.ubipri.prisec.gateway.web.security.Scope;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.access.AccessReport;
import org.ubipri.prisec.keys.spi.access.SuitePlan;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Obstacle;
import org.ubipri.prisec.keys.spi.site.ProofPlan;
import org.ubipri.prisec.spi.text.Fields;

/** Answers "why can't this device read?". */
@RestController
final class AccessController {
    private static final String UNCONFIRMED = " It has never used the credentials from its enrolment. If they did not"
            + " reach it, issue another enrolment code.";

    private final AuditTrail trail;

    private record Explanation(AccessReport report, boolean unconfirmed) {}

    AccessController(AuditTrail trail) {
        this.trail = trail;
    }

    @AllowedScopes({Scope.READ, Scope.DEVICE})
    @GetMapping("/api/v1/devices/{id}/access")
    ResponseEntity<byte[]> explain(@PathVariable String id, Call call) {
        Fields query = call.query("topic", "at");
        String topic = query.text("topic");
        Optional<TimeField> at = TimeField.in(query);
        Explanation explanation = call.administer(site -> explain(site, id, topic, at));
        AccessReport report = explanation.report();
        Optional<String> channel = Optional.ofNullable(report.channel()).map(Channel::id);
        SuitePlan selection = report.selection();
        ProofPlan proof = report.proof();
        return Responses.ok(new Resource()
                .with("channel", channel.orElse(null))
                .with("level", report.level())
                .with("write", report.writeObstacle() == null)
                .with("read", report.readObstacle() == null)
                .with("suite", selection == null ? null : selection.suite())
                .with("proof", proof == null ? null : ProofField.of(proof))
                .with("why", why(report) + (explanation.unconfirmed() ? UNCONFIRMED : ""))
                .with(
                        "levelSource",
                        Optional.ofNullable(report.source())
                                .map(LevelFields::of)
                                .orElse(null))
                .with("writeObstacle", describe(report.writeObstacle()))
                .with("readObstacle", describe(report.readObstacle()))
                .with("lastRefusal", trail.lastRefusal(id, channel).orElse(null)));
    }

    /** The key service knows that a device lacks credentials, but not that an enrolment is to bring them. */
    private static Explanation explain(Site site, String id, String topic, Optional<TimeField> at) {
        AccessReport now = site.explain(id, topic);
        AccessReport report = Optional.ofNullable(now.channel())
                .flatMap(channel -> at.map(time -> time.in(site.requireEnvironment(channel.environment()))))
                .map(time -> site.outlook().explainAt(time, id, topic))
                .orElse(now);
        Obstacle first = report.readObstacle();
        if (first == null || first.check() != Obstacle.Check.CREDENTIALS) {
            return new Explanation(report, EnrolmentService.isUnconfirmed(site, id));
        }
        return new Explanation(
                report.stoppedBy(
                        EnrolmentService.obstacle(site, site.requireDevice(id)).orElse(first)),
                false);
    }

    private static String why(AccessReport report) {
        Obstacle toWrite = report.writeObstacle();
        Obstacle toRead = report.readObstacle();
        SuitePlan selection = report.selection();
        String rights = Objects.equals(toWrite, toRead)
                ? sentence(toWrite == null ? "write and read" : "write or read", toWrite)
                : sentence("write", toWrite) + " " + sentence("read", toRead);
        String limit = report.unreadableFrom() == null
                ? ""
                : " Writers at " + report.unreadableFrom() + " or above will use a suite that it lacks.";
        return rights + limit + (selection == null ? "" : " " + selection.why());
    }

    private static String sentence(String verb, @Nullable Obstacle obstacle) {
        return obstacle == null
                ? "It can " + verb + "."
                : "It cannot " + verb + ": " + obstacle.problem() + ". To fix that, " + obstacle.remedy() + ".";
    }

    private static @Nullable Resource describe(@Nullable Obstacle obstacle) {
        return obstacle == null
                ? null
                : new Resource()
                        .with("check", obstacle.check())
                        .with("problem", obstacle.problem())
                        .with("mend", obstacle.remedy());
    }
}
