package org.ubipri.prisec.coap.spi;

import static org.eclipse.californium.core.coap.MediaTypeRegistry.APPLICATION_OCTET_STREAM;

import org.eclipse.californium.core.coap.BlockOption;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.jspecify.annotations.Nullable;

/**
 * What RFC 7252, 5.10 asks of a server that is no proxy, and whose resources always exist, have no ETag that a
 * condition could name, and answer with plain bytes.
 */
public final class RequestOptions {
    private RequestOptions() {}

    /** Such a request gets 5.05 whatever its path, which names another server's resource. */
    public static boolean asksForProxy(OptionSet options) {
        return options.hasProxyUri() || options.hasProxyScheme();
    }

    /** For a request whose path and method are right. Null if its options allow it to be carried out. */
    public static @Nullable ResponseCode refusalOf(Request request) {
        OptionSet options = request.getOptions();
        BlockOption wanted = options.getBlock2();
        if (request.getCode() == Code.POST && wanted != null && wanted.getNum() > 0) {
            // The answer to a POST has no later block.
            return ResponseCode.BAD_OPTION;
        }
        if (options.hasAccept() && options.getAccept() != APPLICATION_OCTET_STREAM) {
            return ResponseCode.NOT_ACCEPTABLE;
        }
        // An empty If-Match asks only that the resource exists.
        boolean matches =
                options.getIfMatchCount() == 0 || options.getIfMatch().stream().anyMatch(etag -> etag.length == 0);
        return matches && !options.hasIfNoneMatch() ? null : ResponseCode.PRECONDITION_FAILED;
    }

    /** Names the format to a client that asked for it. Others are spared the two bytes. */
    public static Response withFormat(Response response, boolean asked) {
        if (asked && response.isSuccess() && response.getPayloadSize() > 0) {
            response.getOptions().setContentFormat(APPLICATION_OCTET_STREAM);
        }
        return response;
    }
}
