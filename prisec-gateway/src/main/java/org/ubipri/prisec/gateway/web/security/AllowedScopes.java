package org.ubipri.prisec.gateway.web.security;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** The scopes besides admin that may call a route. A route with no annotation from this package is for admin alone. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface AllowedScopes {
    Scope[] value();
}
