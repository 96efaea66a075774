/** A gateway as the commands see it: from outside, over REST. */
package org.ubipri.prisec.cli.rest;
