/** The commands that act as one device: publish and subscribe. */
package org.ubipri.prisec.cli.device;
