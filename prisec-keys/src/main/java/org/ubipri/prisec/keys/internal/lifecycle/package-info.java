/** When keys are made, retired and revoked. */
package org.ubipri.prisec.keys.internal.lifecycle;
