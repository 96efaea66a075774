package org.ubipri.prisec.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Has a bean's {@code void} method called for each authentic message under a topic filter, one at a time and in order.
 * If the gateway is down when the application starts, the subscription is made once it is up.
 *
 * <p>The method may take the payload as {@code byte[]}, {@code String} or a type that is read from JSON; parameters with
 * {@code @Header} ({@link PrisecHeaders}) or {@code @Headers}; Spring's {@code Message<T>}; and PRISEC's {@link
 * org.ubipri.prisec.client.Message}. If it throws, or the payload cannot be converted, the message is acknowledged and
 * the application gets a {@link PrisecListenerFailure}. If it throws during a shutdown, a persistent session keeps the
 * message for the next run.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface PrisecListener {
    /** MQTT topic filters, such as {@code home/+/temperature}. They may have {@code ${...}} placeholders. */
    String[] value();
}
