/** The trail of changes, grants, refusals and retirements. The store writes it; here it is read, verified and kept in bounds. */
package org.ubipri.prisec.gateway.audit;
