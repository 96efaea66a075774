/** Reports from devices that cannot receive, whichever way they arrive. */
package org.ubipri.prisec.gateway.reports;
