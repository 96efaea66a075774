# Core needs no class kept: it reads its data files by their full paths, and can do without the one class that it
# loads by name, the JDK's fast path.
# An app's packaging must leave the Java resources under org/ubipri/prisec/ in, as it does by default.

# The client logs under this name.
-keepnames interface org.ubipri.prisec.client.PrisecClient

# Annotations for compilers, which an app need not have.
-dontwarn org.jspecify.annotations.**
