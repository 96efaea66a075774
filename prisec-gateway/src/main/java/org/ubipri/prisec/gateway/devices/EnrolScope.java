package org.ubipri.prisec.gateway.devices;

import org.ubipri.prisec.gateway.web.Problem;
import org.ubipri.prisec.gateway.web.security.Caller;
import org.ubipri.prisec.gateway.web.security.Scope;
import org.ubipri.prisec.keys.spi.DeviceRemoval;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.Saved;

/**
 * What a token with the scope enrol may do: create a device for an owner that the token allows, and fetch that device's
 * first credentials or a code for them. Any other device may already have levels, so its credentials would give the token that access.
 */
final class EnrolScope {
    private EnrolScope() {}

    /** A device has its owner's levels, and a channel that lists a user admits a device of that id too. */
    static void beforeSaving(Site site, Caller caller, Device device) {
        String owner = device.owner();
        if (owner != null && !caller.mayEnrolFor(owner)) {
            throw new Problem(
                    Problem.Code.FORBIDDEN,
                    "this token may not name the owner " + owner
                            + "; leave owner out, or use a token whose owners include it");
        }
        if (!caller.mayEnrolFor(device.id()) && DeviceRemoval.isUser(device.id(), site.records())) {
            throw new Problem(
                    Problem.Code.FORBIDDEN, device.id() + " is the id of a user; choose another id for the device");
        }
    }

    /** Throwing undoes the saving. */
    static void afterSaving(Site site, Caller caller, String device, Saved saved) {
        if (caller.isAdmin()) {
            return;
        }
        if (saved == Saved.UPDATED) {
            throw new Problem(
                    Problem.Code.FORBIDDEN, "device " + device + " exists; changing it needs the scope admin");
        }
        if (saved == Saved.CREATED) {
            DeviceStore.setEnrollingToken(site, device, caller.tokenId());
        }
    }

    /** A token may follow the code that it issued to its end, by when the device has credentials. */
    static void beforeDescribing(Site site, Caller caller, String device) {
        if (!caller.scopes().contains(Scope.READ.toString()) && !EnrolmentService.wasIssuedBy(site, device, caller)) {
            beforeIssuing(site, caller, device);
        }
    }

    static void beforeIssuing(Site site, Caller caller, String device) {
        if (!caller.isAdmin() && !DeviceStore.hasEnrollingToken(site, device, caller.tokenId())) {
            throw new Problem(
                    Problem.Code.FORBIDDEN,
                    "the scope enrol gives only the first credentials of a device that the same token created, or a"
                            + " code for them; others need the scope admin");
        }
    }
}
