package org.ubipri.prisec.spring.internal.listener;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.MethodParameter;
import org.springframework.messaging.converter.MessageConversionException;
import org.springframework.messaging.handler.HandlerMethod;
import org.springframework.util.ReflectionUtils;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** One bean's listener method, checked and ready to be called through the bean's proxy. */
final class ListenerMethod {
    final String name;
    final List<TopicFilter> filters;

    private final Object bean;
    private final Method invocable;
    private final List<MethodParameter> parameters;
    private final ListenerArguments arguments;

    /** {@code method} is that of the bean's own class, which has the parameters' annotations. */
    ListenerMethod(String name, Object bean, Method method, List<TopicFilter> filters, ListenerArguments arguments) {
        if (filters.isEmpty()) {
            throw new InvalidInputException("it has no topic filter; give one, such as home/+/temperature");
        }
        if (method.getReturnType() != void.class) {
            throw new InvalidInputException(
                    "nothing would use its result; make it void, and publish any answer with PrisecTemplate");
        }
        this.name = name;
        this.filters = filters;
        this.bean = bean;
        this.invocable = invocableOn(bean, method);
        this.parameters = List.of(new HandlerMethod(bean, method).getMethodParameters());
        this.arguments = arguments;
        parameters.forEach(each -> each.initParameterNameDiscovery(DefaultParameterNameDiscoverer.getSharedInstance()));
        arguments.check(parameters, AopUtils.getTargetClass(bean));
    }

    boolean takes(String topic) {
        return filters.stream().anyMatch(filter -> filter.matches(topic));
    }

    /** Empty if the method returned. */
    Optional<FailedCall> call(Message message) {
        @Nullable Object[] values;
        try {
            values = arguments.of(message, parameters);
        } catch (MessageConversionException e) {
            return Optional.of(new FailedCall(name, message, e, false));
        }
        try {
            invocable.invoke(bean, values);
            return Optional.empty();
        } catch (InvocationTargetException e) {
            return Optional.of(new FailedCall(name, message, Objects.requireNonNullElse(e.getCause(), e), true));
        } catch (IllegalAccessException | IllegalArgumentException e) {
            return Optional.of(new FailedCall(name, message, e, true));
        }
    }

    private static Method invocableOn(Object bean, Method method) {
        if (AopUtils.isCglibProxy(bean) && Modifier.isFinal(method.getModifiers())) {
            throw new InvalidInputException("it is final, so the bean's proxy cannot pass the call on; remove final");
        }
        try {
            Method invocable = AopUtils.selectInvocableMethod(method, bean.getClass());
            ReflectionUtils.makeAccessible(invocable);
            return invocable;
        } catch (IllegalStateException e) {
            throw new InvalidInputException(
                    "the bean's proxy does not have it; make it public, and declare it in the proxy's interface if any");
        }
    }
}
