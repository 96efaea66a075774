/** The commands that act as one device: enrol, publish and subscribe. */
package org.ubipri.prisec.cli.device;
