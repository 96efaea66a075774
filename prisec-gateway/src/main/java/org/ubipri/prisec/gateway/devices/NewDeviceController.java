package org.ubipri.prisec.gateway.devices;

import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.gateway.web.Problem;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.gateway.web.security.AllowedScopes;
import org.ubipri.prisec.gateway.web.security.Scope;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.Saved;

/** Creates a device and its credentials in one transaction. An enrol token could not delete half a device. */
@RestController
final class NewDeviceController {
    @AllowedScopes(Scope.ENROL)
    @PostMapping("/api/v1/devices")
    ResponseEntity<byte[]> create(Call call) {
        CredentialsFormat format = CredentialsFormat.askedIn(call.query("format"));
        Device device = Device.read(call.fields());
        return call.administer(site -> {
            EnrolScope.beforeSaving(site, call.caller(), device);
            if (site.putDevice(device) != Saved.CREATED) {
                throw new Problem(
                        Problem.Code.ALREADY_EXISTS, "device " + device.id() + " exists already; choose another id");
            }
            return format.show(site.credentials().issue(device.id()));
        });
    }
}
