package org.ubipri.prisec.spring.internal.listener;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.SpringProxy;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.MethodIntrospector.MetadataLookup;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.env.Environment;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.spring.PrisecListener;

/** Finds listener methods by their beans' types, so that lazy beans have them too. */
public final class ListenerScan {
    /** Starts the place of each error about a listener method. */
    public static final String PLACE = "@PrisecListener ";

    private final ConfigurableListableBeanFactory beans;
    private final Environment environment;

    private record Found(String bean, Method method, PrisecListener annotation) {
        String name() {
            return bean + "." + method.getName();
        }
    }

    public ListenerScan(ConfigurableListableBeanFactory beans, Environment environment) {
        this.beans = beans;
        this.environment = environment;
    }

    /** For an application with no client to give its listeners, which would otherwise never be called. */
    public void requireNone(String problem) {
        List<Found> found = find();
        if (!found.isEmpty()) {
            throw new InvalidInputException(PLACE + found.get(0).name(), problem);
        }
    }

    List<ListenerMethod> listeners(ListenerArguments arguments) {
        List<Found> found = find();
        beans.addBeanPostProcessor(new HiddenListenerCheck(found));
        return found.stream().map(each -> prepare(each, arguments)).toList();
    }

    private ListenerMethod prepare(Found found, ListenerArguments arguments) {
        Object bean = beans.getBean(found.bean());
        try {
            List<TopicFilter> filters = Stream.of(found.annotation().value())
                    .map(environment::resolveRequiredPlaceholders)
                    .map(TopicFilter::parse)
                    .toList();
            return new ListenerMethod(found.name(), bean, found.method(), filters, arguments);
        } catch (IllegalArgumentException e) {
            throw new InvalidInputException(PLACE + found.name(), String.valueOf(e.getMessage()));
        }
    }

    private List<Found> find() {
        List<Found> found = new ArrayList<>();
        for (String bean : beans.getBeanNamesForType(Object.class)) {
            Class<?> type = ScopedProxyUtils.isScopedTarget(bean) ? null : classBehindProxies(bean);
            if (type != null && AnnotationUtils.isCandidateClass(type, PrisecListener.class)) {
                listenersIn(type).forEach((method, annotation) -> found.add(new Found(bean, method, annotation)));
            }
        }
        found.sort(Comparator.comparing(Found::name));
        return found;
    }

    private @Nullable Class<?> classBehindProxies(String bean) {
        String scoped = ScopedProxyUtils.getTargetBeanName(bean);
        Class<?> type = AutoProxyUtils.determineTargetClass(beans, beans.containsBean(scoped) ? scoped : bean);
        return type != null && SpringProxy.class.isAssignableFrom(type)
                ? AopProxyUtils.ultimateTargetClass(beans.getBean(bean))
                : type;
    }

    private static Map<Method, PrisecListener> listenersIn(Class<?> type) {
        MetadataLookup<PrisecListener> lookup =
                method -> AnnotatedElementUtils.findMergedAnnotation(method, PrisecListener.class);
        try {
            return MethodIntrospector.selectMethods(type, lookup);
        } catch (IllegalStateException e) {
            // A library's bean can have methods whose types are those of an optional dependency.
            if (e.getCause() instanceof LinkageError) {
                return Map.of();
            }
            throw e;
        }
    }

    /** Until a lazy bean is made, only its declared type is known, and that may lack the listeners of its class. */
    private final class HiddenListenerCheck implements BeanPostProcessor {
        private final List<Found> found;

        HiddenListenerCheck(List<Found> found) {
            this.found = found;
        }

        @Override
        public Object postProcessBeforeInitialization(Object bean, String name) {
            if (beans.containsBeanDefinition(name)
                    && beans.getMergedBeanDefinition(name).isSingleton()) {
                listenersIn(bean.getClass())
                        .forEach((method, annotation) -> requireFound(new Found(name, method, annotation)));
            }
            return bean;
        }

        private void requireFound(Found listener) {
            if (found.stream().noneMatch(each -> each.name().equals(listener.name()))) {
                throw new InvalidInputException(
                        PLACE + listener.name(),
                        "it would never be called, as its bean is lazy and declared as another type; have the @Bean method return its class");
            }
        }
    }
}
