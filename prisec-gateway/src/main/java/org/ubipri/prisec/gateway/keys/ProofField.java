package org.ubipri.prisec.gateway.keys;

import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.keys.spi.site.ProofPlan;
import org.ubipri.prisec.spi.protocol.Proof;
import org.ubipri.prisec.suite.Suite;

/** A proof, as every route shows it. */
public final class ProofField {
    private ProofField() {}

    public static Resource of(Proof proof, Suite suite) {
        return of(proof, proof.bytes(suite));
    }

    public static Resource of(ProofPlan plan) {
        return of(plan.proof(), plan.bytes()).with("why", plan.why());
    }

    private static Resource of(Proof proof, int bytes) {
        return new Resource()
                .with("form", proof.form())
                .with("slots", proof.slots())
                .with("bytes", bytes);
    }
}
