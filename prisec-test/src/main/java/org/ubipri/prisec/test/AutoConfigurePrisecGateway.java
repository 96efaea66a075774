package org.ubipri.prisec.test;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Starts an {@link InProcessGateway} for a Spring test's context, makes it a bean, and points {@code prisec.url} and
 * {@code prisec.credentials} at it. Tests that share the context share the gateway, which is closed with it.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface AutoConfigurePrisecGateway {
    /** The location of the site file, such as {@code classpath:site.yaml} or {@code file:deploy/site.yaml}. */
    String site();

    /** The device of that site which the application is. */
    String device();
}
