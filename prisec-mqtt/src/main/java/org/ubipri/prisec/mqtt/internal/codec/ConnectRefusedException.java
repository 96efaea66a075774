package org.ubipri.prisec.mqtt.internal.codec;

import java.io.IOException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;

/** The broker answered the CONNECT with a refusal. */
public final class ConnectRefusedException extends IOException {
    private final transient Refusal refusal;
    private final ReasonCode code;

    ConnectRefusedException(int code, PacketProperties properties) {
        this(Refusal.of(code, properties), ReasonCode.of(code));
    }

    ConnectRefusedException(ReasonCode code) {
        this(Refusal.announced(code), code);
    }

    private ConnectRefusedException(Refusal refusal, ReasonCode code) {
        super(refusal.words());
        this.refusal = refusal;
        this.code = code;
    }

    public boolean isOfLogin() {
        return code.reason == Reason.LOGIN_REFUSED || code.reason == Reason.DENIED;
    }

    /** For a refusal that is not of the login. */
    public PrisecException explain(BrokerAddress address) {
        String cause = code == ReasonCode.UNSUPPORTED_PROTOCOL_VERSION
                ? "it does not speak " + address.version() + "; choose the other version"
                : "the broker turned the connection down: " + refusal.words();
        return new PrisecException(
                refusal.isPermanent() ? Reason.BROKER_REFUSED : Reason.UNREACHABLE,
                "cannot connect to " + address + ": " + cause,
                this);
    }
}
