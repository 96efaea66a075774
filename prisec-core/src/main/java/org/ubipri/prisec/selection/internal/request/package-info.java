/** The first step of selection: fills in what a request leaves open, and finds the evidence for its device. */
package org.ubipri.prisec.selection.internal.request;
