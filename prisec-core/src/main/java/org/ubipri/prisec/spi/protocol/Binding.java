package org.ubipri.prisec.spi.protocol;

/** What a direct CoAP message authenticates beside its header and path. */
public final class Binding {
    private static final int REQUEST = 1;
    private static final int RESPONSE = 2;

    private Binding() {}

    public static byte[] ofRequest(int methodCode, String query) {
        return new WireWriter().u8(REQUEST).u8(methodCode).str(query).toBytes();
    }

    /** A request's header is never used twice, so the response fits no other request. */
    public static byte[] ofResponse(int responseCode, Envelope request) {
        return new WireWriter()
                .u8(RESPONSE)
                .u8(responseCode)
                .bytes(request.frame(), request.offset(), request.headerBytes())
                .toBytes();
    }
}
