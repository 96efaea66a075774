# Californium logs through SLF4J, which looks for this class and is silent without it.
-dontwarn org.slf4j.impl.StaticLoggerBinder
