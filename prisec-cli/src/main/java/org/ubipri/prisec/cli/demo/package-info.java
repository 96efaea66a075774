/** The demo: a story acted out by real clients around a real gateway. */
package org.ubipri.prisec.cli.demo;
