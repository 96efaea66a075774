package org.ubipri.prisec.gateway.oscore;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.californium.cose.AlgorithmID;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.Policy;
import org.ubipri.prisec.selection.spi.LinkSuite;
import org.ubipri.prisec.spi.text.Names;
import org.ubipri.prisec.suite.Suite;

/** The COSE algorithms that are also suites, so that the policy can judge them. */
enum Algorithm {
    AES_CCM_16_64_128("AES-CCM-16-64-128", AlgorithmID.AES_CCM_16_64_128, Suite.AES_128_CCM_8),
    AES_CCM_16_64_256("AES-CCM-16-64-256", AlgorithmID.AES_CCM_16_64_256, Suite.AES_256_CCM_8),
    A128GCM("A128GCM", AlgorithmID.AES_GCM_128, Suite.AES_128_GCM),
    A192GCM("A192GCM", AlgorithmID.AES_GCM_192, Suite.AES_192_GCM),
    A256GCM("A256GCM", AlgorithmID.AES_GCM_256, Suite.AES_256_GCM),
    CHACHA20_POLY1305("ChaCha20/Poly1305", AlgorithmID.CHACHA20_POLY1305, Suite.CHACHA20_POLY1305);

    final AlgorithmID id;
    final Suite suite;
    private final String coseName;

    Algorithm(String coseName, AlgorithmID id, Suite suite) {
        this.coseName = coseName;
        this.id = id;
        this.suite = suite;
    }

    static Algorithm parse(String name) {
        return Names.find("algorithm", name, List.of(values()), Map.of());
    }

    static Algorithm of(Suite suite) {
        return Stream.of(values())
                .filter(known -> known.suite == suite)
                .findFirst()
                .orElseThrow();
    }

    /** The strongest that the device has and the policy allows, as for a link. */
    static Algorithm strongestFor(DeviceProfile profile, Policy policy) {
        Set<Suite> usable = Stream.of(values())
                .map(known -> known.suite)
                .filter(suite -> profile.suites().contains(suite) && policy.allows(suite))
                .collect(Collectors.toSet());
        if (usable.isEmpty()) {
            throw new PrisecException(
                    Reason.NO_SUITE,
                    "none of the device's suites that the policy allows is an OSCORE algorithm; name one of "
                            + Names.join(List.of(values())));
        }
        return of(LinkSuite.choose(policy, profile.withSuites(usable)));
    }

    @Override
    public String toString() {
        return coseName;
    }
}
