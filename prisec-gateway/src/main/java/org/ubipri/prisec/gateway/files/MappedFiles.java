package org.ubipri.prisec.gateway.files;

import java.io.File;

/** The rule for sending a large file to peers through a memory mapping, in place of a copy on the heap. */
public final class MappedFiles {
    /** Not on Windows, which cannot delete a file that is mapped. */
    public static final boolean ALLOWED = File.separatorChar == '/';

    private MappedFiles() {}
}
