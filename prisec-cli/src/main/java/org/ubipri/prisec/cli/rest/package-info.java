/** The commands that administer a running gateway, and their REST client. */
package org.ubipri.prisec.cli.rest;
