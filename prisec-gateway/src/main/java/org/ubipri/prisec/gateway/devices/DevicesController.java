package org.ubipri.prisec.gateway.devices;

import java.util.List;
import java.util.Optional;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.status.StatusService;
import org.ubipri.prisec.gateway.storage.sql.Select;
import org.ubipri.prisec.gateway.web.Problem;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.gateway.web.request.ETags;
import org.ubipri.prisec.gateway.web.request.Page;
import org.ubipri.prisec.gateway.web.security.AllowedScopes;
import org.ubipri.prisec.gateway.web.security.Scope;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.LinkState;
import org.ubipri.prisec.keys.spi.site.Saved;
import org.ubipri.prisec.spi.protocol.Implementation;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.topics.Ids;

/** Devices and their credentials. */
@RestController
@RequestMapping("/api/v1/devices")
final class DevicesController {
    private final StatusService statuses;

    DevicesController(StatusService statuses) {
        this.statuses = statuses;
    }

    @AllowedScopes(Scope.READ)
    @GetMapping
    ResponseEntity<byte[]> list(Call call) {
        Page page = call.page("owner", "attention", "connected");
        Optional<String> owner = page.filters().optionalParsed("owner", Ids::check);
        List<Select.Condition> byStatus = statuses.filtersIn(page.filters());
        List<Device> devices = call.administer(site -> DeviceStore.list(site, owner, byStatus, page));
        return Responses.ok(page.of(devices, Device::id, Device::toDocument));
    }

    @AllowedScopes(Scope.READ)
    @GetMapping("/{id}")
    ResponseEntity<byte[]> get(@PathVariable String id, Call call) {
        return ETags.ok(call.administer(site -> site.requireDevice(id)).toDocument());
    }

    @AllowedScopes(Scope.ENROL)
    @PutMapping("/{id}")
    ResponseEntity<byte[]> put(@PathVariable String id, Call call) {
        Device device = Device.read(id, call.fields());
        return call.administer(site -> {
            EnrolScope.beforeSaving(site, call.caller(), device);
            requireMatch(call, site, id);
            Saved saved = call.createdIfAsked(site.putDevice(device), "device " + id);
            EnrolScope.afterSaving(site, call.caller(), id, saved);
            return ETags.saved(saved, site.requireDevice(id).toDocument());
        });
    }

    @DeleteMapping("/{id}")
    ResponseEntity<byte[]> delete(@PathVariable String id, Call call) {
        call.administer(site -> {
            requireMatch(call, site, id);
            return DeviceDeletion.delete(site, id);
        });
        return Responses.noContent();
    }

    @AllowedScopes(Scope.ENROL)
    @PostMapping("/{id}/credentials")
    ResponseEntity<byte[]> issueCredentials(@PathVariable String id, Call call) {
        Fields query = call.query("format", "rotate");
        CredentialsFormat format = CredentialsFormat.askedIn(query);
        boolean rotate = query.optional("rotate", query::flag).orElse(false);
        if (!query.has("rotate") && query.names().stream().anyMatch("rotate"::equalsIgnoreCase)) {
            // Taken for absent, a bare ?rotate would revoke the keys that its sender meant to keep.
            throw new InvalidInputException("rotate", "it has no value; write rotate=true");
        }
        return call.administer(site -> {
            EnrolScope.beforeIssuing(site, call.caller(), site.requireDevice(id).id());
            return format.show(
                    rotate ? site.credentials().rotate(id) : site.credentials().issue(id));
        });
    }

    @AllowedScopes(Scope.READ)
    @GetMapping("/{id}/credentials")
    ResponseEntity<byte[]> describeCredentials(@PathVariable String id, Call call) {
        return Responses.ok(call.administer(site -> {
            LinkState link = site.linkOf(site.requireDevice(id).id())
                    .orElseThrow(() -> new Problem(
                            Problem.Code.NOT_FOUND, "device " + id + " has no credentials; POST here to issue some"));
            Optional<Resource> next = site.credentials()
                    .next(id)
                    .map(unused ->
                            new Resource().with("number", unused.number()).with("suite", unused.suite()));
            return new Resource()
                    .with("device", id)
                    .with("number", link.number())
                    .with("suite", link.suite())
                    .with("declaredSuites", link.declaredSuites())
                    .with(
                            "implementation",
                            link.implementation() == Implementation.UNKNOWN
                                    ? null
                                    : link.implementation().toString())
                    .with("lowBattery", link.lowBattery())
                    .with("next", next.orElse(null));
        }));
    }

    /** A misspelt device is refused, or the caller would believe that it had been shut out. */
    @DeleteMapping("/{id}/credentials")
    ResponseEntity<byte[]> revokeCredentials(@PathVariable String id, Call call) {
        call.administer(site -> site.credentials().revoke(site.requireDevice(id).id()));
        return Responses.noContent();
    }

    private static void requireMatch(Call call, Site site, String id) {
        ETags.requireMatch(call, "device " + id, site.device(id).map(Device::toDocument));
    }
}
