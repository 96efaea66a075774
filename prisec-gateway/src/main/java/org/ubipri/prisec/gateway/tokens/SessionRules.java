package org.ubipri.prisec.gateway.tokens;

/**
 * Stands for the settings that decide a person's scopes. A session works only under the rules that it was granted
 * under, so none keeps a scope that the operator has taken from its group. A gateway without sign-on has no rules.
 */
public record SessionRules(String digest) {}
