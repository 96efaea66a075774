/** The key service inside an application's own process. Start with {@code EmbeddedKeyService}. */
package org.ubipri.prisec.keys;
