/** Times the suites beside other libraries. {@link org.ubipri.prisec.bench.ciphers.CipherSpeed} is the command. */
package org.ubipri.prisec.bench.ciphers;
