package org.ubipri.prisec.gateway.access;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.ubipri.prisec.spi.text.Names;

/** Whether a device's client can use a channel that proves its writers, as far as its requests tell. */
enum ClientState {
    /** Its last WRITE, READ or LISTEN said that it has proofs. */
    READY,
    /** That request did not, so a proven channel answers it with NEEDS_PROOF. */
    OLD_CLIENT,
    /** It has made no such request since the gateway's upgrade, or since its credentials were issued. */
    NOT_ASKED,
    /** It has a report topic and is not known to ask for keys, so the gateway seals for it. */
    SEND_ONLY,
    /** It has an OSCORE context and no link, so the gateway seals and opens for it. */
    OSCORE,
    NO_CREDENTIALS;

    /** Those that turning proofs on will or may shut out. */
    static final Set<ClientState> AT_RISK = Set.of(OLD_CLIENT, NOT_ASKED);

    /** Names that are parted by commas. */
    static Set<ClientState> parseAll(String names) {
        return Stream.of(names.split(",", -1))
                .map(name -> Names.find("state", name, List.of(values()), Map.of()))
                .collect(Collectors.toSet());
    }
}
