/** Short programs, each of which stands alone. The manual's page on the library explains them. */
package org.ubipri.prisec.examples;
