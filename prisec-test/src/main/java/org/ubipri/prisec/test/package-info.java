/** A real gateway for an application's tests, with or without Spring. */
package org.ubipri.prisec.test;
