/** Makes the starter's beans from the properties under {@code prisec}. */
package org.ubipri.prisec.spring.autoconfigure;
