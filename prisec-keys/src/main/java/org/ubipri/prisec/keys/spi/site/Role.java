package org.ubipri.prisec.keys.spi.site;

/** The two things that a device can be on a channel. */
public enum Role {
    WRITER,
    READER
}
