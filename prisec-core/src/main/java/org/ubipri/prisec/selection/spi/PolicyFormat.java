package org.ubipri.prisec.selection.spi;

import java.util.Map;
import org.ubipri.prisec.selection.Policy;
import org.ubipri.prisec.selection.SelectionModel;
import org.ubipri.prisec.selection.internal.policy.PolicyRules;
import org.ubipri.prisec.spi.text.Fields;

/** A policy as a document. What is written can be read back unchanged. */
public final class PolicyFormat {
    private PolicyFormat() {}

    public static Policy read(Fields fields) {
        return SelectionModel.policy(PolicyRules.read(fields));
    }

    public static Map<String, Object> write(Policy policy) {
        return SelectionModel.rules(policy).write();
    }
}
