package org.ubipri.prisec.spring.internal.listener;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.convert.support.DefaultConversionService;
import org.springframework.messaging.converter.MessageConversionException;
import org.springframework.messaging.converter.MessageConverter;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.Payload;
import org.springframework.messaging.handler.annotation.support.HeaderMethodArgumentResolver;
import org.springframework.messaging.handler.annotation.support.HeadersMethodArgumentResolver;
import org.springframework.messaging.handler.annotation.support.MessageMethodArgumentResolver;
import org.springframework.messaging.handler.annotation.support.PayloadMethodArgumentResolver;
import org.springframework.messaging.handler.invocation.HandlerMethodArgumentResolver;
import org.springframework.messaging.handler.invocation.HandlerMethodArgumentResolverComposite;
import org.springframework.messaging.support.GenericMessage;
import org.springframework.validation.Validator;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.spi.text.Names;
import org.ubipri.prisec.spi.text.Text;

/**
 * Turns a message into a method's arguments with Spring's resolvers. It does without Spring's {@code
 * InvocableHandlerMethod}, which logs the arguments and the converters' errors, and so the payload.
 */
public final class ListenerArguments {
    private final HandlerMethodArgumentResolverComposite ofMessage = new HandlerMethodArgumentResolverComposite();
    private final HandlerMethodArgumentResolver ofObject;
    private final HandlerMethodArgumentResolver ofBytesOrText;
    private final boolean validates;

    public ListenerArguments(MessageConverter converter, @Nullable Validator validator) {
        validates = validator != null;
        ofMessage.addResolvers(
                new HeaderMethodArgumentResolver(DefaultConversionService.getSharedInstance(), null),
                new HeadersMethodArgumentResolver(),
                new MessageMethodArgumentResolver(converter) {
                    @Override
                    protected boolean isEmptyPayload(@Nullable Object payload) {
                        return false;
                    }
                });
        ofObject = new PayloadMethodArgumentResolver(converter, validator);
        // Spring takes an empty payload for a missing one, and in PRISEC it is a message like any other.
        ofBytesOrText = new PayloadMethodArgumentResolver(converter, validator) {
            @Override
            protected boolean isEmptyPayload(@Nullable Object payload) {
                return false;
            }
        };
    }

    /** Refuses parameters that no message could fill, or whose constraints would not be checked. */
    void check(List<MethodParameter> parameters, Class<?> beanClass) {
        List<MethodParameter> payloads =
                parameters.stream().filter(this::isPayload).toList();
        if (payloads.size() > 1) {
            throw new InvalidInputException(payloads.size() + " of its parameters would get the payload; keep one, and"
                    + " mark the others as in @Header(PrisecHeaders.TOPIC)");
        }
        payloads.forEach(ListenerArguments::checkPayload);
        parameters.forEach(ListenerArguments::checkHeader);
        parameters.forEach(each -> ValidationCheck.check(each, beanClass, validates));
    }

    /** @throws MessageConversionException with neither the text nor the causes of the resolver's, which quote payloads */
    @Nullable
    Object[] of(Message message, List<MethodParameter> parameters) {
        GenericMessage<byte[]> springs = new GenericMessage<>(message.payload(), MessageHeaderValues.of(message));
        @Nullable Object[] arguments = new Object[parameters.size()];
        for (MethodParameter parameter : parameters) {
            try {
                arguments[parameter.getParameterIndex()] =
                        isMessage(parameter) ? message : resolverOf(parameter).resolveArgument(parameter, springs);
            } catch (Exception e) {
                throw new MessageConversionException("the message gives no valid %s for parameter %d (%s)"
                        .formatted(
                                parameter.getGenericParameterType().getTypeName(),
                                parameter.getParameterIndex() + 1,
                                NestedExceptionUtils.getMostSpecificCause(e)
                                        .getClass()
                                        .getName()));
            }
        }
        return arguments;
    }

    private HandlerMethodArgumentResolver resolverOf(MethodParameter parameter) {
        if (ofMessage.supportsParameter(parameter)) {
            return ofMessage;
        }
        Class<?> type = parameter.getParameterType();
        return type == byte[].class || type == String.class ? ofBytesOrText : ofObject;
    }

    private boolean isPayload(MethodParameter parameter) {
        return !isMessage(parameter) && !ofMessage.supportsParameter(parameter);
    }

    private static boolean isMessage(MethodParameter parameter) {
        return parameter.getParameterType() == Message.class;
    }

    private static void checkPayload(MethodParameter parameter) {
        Payload payload = parameter.getParameterAnnotation(Payload.class);
        if (payload != null && !payload.expression().isEmpty()) {
            throw new InvalidInputException("its @Payload has an expression; take the whole payload");
        }
    }

    private static void checkHeader(MethodParameter parameter) {
        Header header = parameter.getParameterAnnotation(Header.class);
        if (header == null) {
            return;
        }
        String name = header.name().isEmpty() ? String.valueOf(parameter.getParameterName()) : header.name();
        if (!MessageHeaderValues.NAMES.contains(name)) {
            throw new InvalidInputException("no message has the header " + Text.quote(name)
                    + "; name one of PrisecHeaders: " + Names.join(MessageHeaderValues.NAMES));
        }
    }
}
