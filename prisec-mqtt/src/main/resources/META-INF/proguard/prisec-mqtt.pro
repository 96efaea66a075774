# Paho finds its logger, its error texts and its network modules by name, and ships no rules of its own.
-keep class org.eclipse.paho.**.logging.JSR47Logger { <init>(); }
-keep class org.eclipse.paho.**.ResourceBundleCatalog { <init>(); }
-keep interface org.eclipse.paho.**.spi.NetworkModuleFactory
-keep class * implements org.eclipse.paho.**.spi.NetworkModuleFactory { <init>(); }

# An app needs only the library of the MQTT version that it speaks.
-dontwarn org.eclipse.paho.**
