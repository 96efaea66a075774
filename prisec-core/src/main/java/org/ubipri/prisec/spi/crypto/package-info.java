/** The ciphers behind each suite. Callers get an {@code Aead} from {@code Ciphers}, and own its nonces. */
@ModuleApi
package org.ubipri.prisec.spi.crypto;

import org.ubipri.prisec.spi.ModuleApi;
