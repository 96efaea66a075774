package org.ubipri.prisec.test;

import java.lang.reflect.InvocationTargetException;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.logging.Handler;
import java.util.logging.Logger;
import java.util.stream.Stream;

/** One run of a gateway that is reached by reflection, as its classes are those of {@link GatewayJars}. */
record IsolatedGateway(AutoCloseable gateway, String httpUrl, String mqttUrl, String coapUrl, String adminToken) {
    private static final String GATEWAY = "org.ubipri.prisec.gateway.Gateway";
    private static final String TOMCAT_URLS = "org.apache.catalina.webresources.TomcatURLStreamHandlerFactory";

    /** A gateway takes over the JDK's logging as it starts, so the application's handlers are put back. */
    static synchronized IsolatedGateway start(Map<String, String> properties) {
        Logger root = Logger.getLogger("");
        Handler[] applications = root.getHandlers();
        try {
            return inItsLoader(() -> launch(properties));
        } finally {
            Stream.of(root.getHandlers()).forEach(root::removeHandler);
            Stream.of(applications).forEach(root::addHandler);
        }
    }

    void stop() {
        inItsLoader(() -> {
            gateway.close();
            return this;
        });
    }

    private static IsolatedGateway launch(Map<String, String> properties) throws ReflectiveOperationException {
        // A JVM takes one such factory, and the application's Tomcat fails if it is not its own.
        GatewayJars.loader().loadClass(TOMCAT_URLS).getMethod("disable").invoke(null);
        Class<?> type = GatewayJars.loader().loadClass(GATEWAY);
        Object gateway = type.getMethod("start", Map.class).invoke(null, properties);
        return new IsolatedGateway(
                (AutoCloseable) gateway,
                (String) type.getMethod("httpUrl").invoke(gateway),
                (String) type.getMethod("mqttUrl").invoke(gateway),
                (String) type.getMethod("coapUrl").invoke(gateway),
                (String) type.getMethod("adminToken").invoke(gateway));
    }

    /** The gateway's libraries find classes through the thread, and its own threads inherit the loader. */
    private static <T> T inItsLoader(Callable<T> work) {
        Thread thread = Thread.currentThread();
        ClassLoader applications = thread.getContextClassLoader();
        thread.setContextClassLoader(GatewayJars.loader());
        try {
            return work.call();
        } catch (Exception e) {
            Throwable cause = e instanceof InvocationTargetException call ? call.getTargetException() : e;
            throw new IllegalStateException("the test's gateway failed: " + cause.getMessage(), cause);
        } finally {
            thread.setContextClassLoader(applications);
        }
    }

    @Override
    public String toString() {
        return "the gateway at " + httpUrl;
    }
}
