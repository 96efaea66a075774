package org.ubipri.prisec.selection.internal.evidence;

import org.ubipri.prisec.spi.text.Text;

/** The files of the device-profiles module. */
public final class DataFiles {
    private DataFiles() {}

    public static String text(String name) {
        return Text.resource(DataFiles.class, "/org/ubipri/prisec/data/" + name);
    }
}
