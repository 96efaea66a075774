/** The routes for groups of users. */
package org.ubipri.prisec.gateway.groups;
