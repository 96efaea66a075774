/** The key service: who gets which key, and when keys change. It runs on any {@code Store}. Not API. */
package org.ubipri.prisec.keys.internal;
