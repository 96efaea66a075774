package org.ubipri.prisec.mqtt.spi.websocket;

/** The flags, opcodes and length markers in a WebSocket frame's first two bytes (RFC 6455, 5.2). */
public final class FrameHeader {
    public static final int FINAL = 0x80;
    public static final int MASKED = 0x80;
    public static final int CONTINUATION = 0;
    public static final int TEXT = 1;
    public static final int BINARY = 2;
    public static final int CLOSE = 8;
    public static final int PING = 9;
    public static final int PONG = 10;
    public static final int LONGEST_SHORT_FRAME = 125;
    public static final int TWO_BYTE_LENGTH = 126;
    public static final int EIGHT_BYTE_LENGTH = 127;

    private FrameHeader() {}
}
