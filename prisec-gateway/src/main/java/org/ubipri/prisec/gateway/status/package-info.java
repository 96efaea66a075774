/** When each device was last heard from, and which devices need attention. */
package org.ubipri.prisec.gateway.status;
