package org.ubipri.prisec.cli.faults;

import java.util.List;

/** One way for storage to fail, and the parts whose health must then be DOWN. */
record Outage(String name, Runnable begin, Runnable end, List<String> partsDown) {}
