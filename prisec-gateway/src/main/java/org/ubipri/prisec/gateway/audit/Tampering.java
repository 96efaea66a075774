package org.ubipri.prisec.gateway.audit;

/** One fault in the audit trail, and the id of the event that shows it. */
record Tampering(long event, Kind kind, String detail) {
    enum Kind {
        CHANGED,
        INSERTED,
        REMOVED,
        /** The event is the gateway's own record of tampering that it has found. */
        RECORDED
    }

    static Tampering changed(long event) {
        return new Tampering(event, Kind.CHANGED, "event " + event + " is not as a gateway wrote it");
    }

    static Tampering inserted(long event) {
        return new Tampering(event, Kind.INSERTED, "event " + event + " lies outside the trail that the gateways kept");
    }

    static Tampering removed(long event) {
        return new Tampering(event, Kind.REMOVED, "event " + event + " is missing, and was not pruned");
    }
}
