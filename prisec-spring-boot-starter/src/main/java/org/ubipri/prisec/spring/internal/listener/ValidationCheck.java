package org.ubipri.prisec.spring.internal.listener;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.core.MethodParameter;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.messaging.Message;
import org.springframework.validation.annotation.Validated;
import org.springframework.validation.annotation.ValidationAnnotationUtils;
import org.ubipri.prisec.InvalidInputException;

/** Refuses a parameter that asks for validation which Spring would silently skip. */
final class ValidationCheck {
    /** By name, since Bean Validation is optional. */
    private static final String CONSTRAINT = "jakarta.validation.Constraint";

    private ValidationCheck() {}

    static void check(MethodParameter parameter, Class<?> beanClass, boolean hasValidator) {
        boolean valid = asksForValid(parameter.getParameterAnnotations());
        // Spring's resolver validates one object's fields. The rest is left to the proxy of a @Validated bean.
        boolean needsProxy = hasConstraint(parameter.getParameterAnnotations())
                || constrainsTypeArguments(parameter.getParameter().getAnnotatedType())
                || (valid && isContainer(parameter.getParameterType()));
        if (!valid && !needsProxy) {
            return;
        }
        if (Message.class.isAssignableFrom(parameter.getParameterType())) {
            throw new InvalidInputException(
                    "the payload of a Message is never validated; take the payload itself, beside @Headers");
        }
        if (!hasValidator) {
            throw new InvalidInputException("its payload is to be validated, and the application has no single"
                    + " Validator; add the dependency spring-boot-starter-validation");
        }
        if (needsProxy && !AnnotatedElementUtils.hasAnnotation(beanClass, Validated.class)) {
            throw new InvalidInputException(
                    "nothing would check the constraints of parameter %d; put @Validated on its class"
                            .formatted(parameter.getParameterIndex() + 1));
        }
    }

    private static boolean constrainsTypeArguments(AnnotatedType type) {
        return type instanceof AnnotatedParameterizedType generic
                && Stream.of(generic.getAnnotatedActualTypeArguments())
                        .anyMatch(argument -> asksForValid(argument.getAnnotations())
                                || hasConstraint(argument.getAnnotations())
                                || constrainsTypeArguments(argument));
    }

    private static boolean asksForValid(Annotation[] annotations) {
        return Stream.of(annotations)
                .anyMatch(each -> ValidationAnnotationUtils.determineValidationHints(each) != null);
    }

    private static boolean hasConstraint(Annotation[] annotations) {
        return MergedAnnotations.from(annotations).isPresent(CONSTRAINT);
    }

    private static boolean isContainer(Class<?> type) {
        return type.isArray() || Iterable.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type);
    }
}
