package org.ubipri.prisec.gateway.coap.blockwise;

import static java.util.Objects.requireNonNullElse;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.CONTINUE;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.REQUEST_ENTITY_INCOMPLETE;

import java.util.HexFormat;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.eclipse.californium.core.coap.BlockOption;
import org.eclipse.californium.core.coap.Option;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.option.StandardOptionRegistry;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.spi.BlockwiseBody;
import org.ubipri.prisec.gateway.coap.blockwise.UploadMemory.Partial;
import org.ubipri.prisec.gateway.coap.exchange.BridgeContext;
import org.ubipri.prisec.gateway.coap.exchange.CoapCall;
import org.ubipri.prisec.gateway.coap.exchange.RequestDeduplicator;
import org.ubipri.prisec.gateway.memory.Allowance;
import org.ubipri.prisec.gateway.memory.MemoryBudget;
import org.ubipri.prisec.gateway.oscore.OscoreResult.Verified;
import org.ubipri.prisec.keys.spi.link.FairShares;

/**
 * Assembles request bodies from their blocks (Block1), and limits the complete ones that wait for the key service or
 * the broker. Devices and unauthenticated clients have separate limits, and each sender only a share.
 */
public final class Uploads {
    static final int MAX_WAITING = 2048;
    static final int MAX_WAITING_OF_ONE = 512;

    private static final String NO_MEMORY = "over the limit of memory for bodies";
    private static final String NO_PLACE = "over the limit of waiting requests";

    /** A plain request then takes one place. */
    private static final int WEIGHT_PER_PLACE_BYTE = 12;

    /** The plaintext or the envelope, and the embedded broker's copy. */
    private static final int COPIES = 2;

    private final BridgeContext bridge;
    private final UploadMemory memory;
    private final FairShares authenticated = new FairShares(MAX_WAITING, MAX_WAITING_OF_ONE);
    private final FairShares unauthenticated = new FairShares(MAX_WAITING, MAX_WAITING_OF_ONE);

    /**
     * Not the token, which a client may change from block to block. Outer blocks of OSCORE have no path, and are told
     * apart by its option. Inner ones belong to their context, so that nobody else can add one.
     */
    private record Key(Object sender, String path, String requestTag) {
        static Key of(CoapCall call) {
            OptionSet options = call.options();
            Option tag = options.getOtherOption(StandardOptionRegistry.REQUEST_TAG);
            String tagText = tag == null ? "none" : HexFormat.of().formatHex(tag.getValue());
            Verified verified = call.verified();
            if (verified != null) {
                return new Key(verified.context(), options.getUriPathString(), tagText);
            }
            String path =
                    options.hasOscore() ? HexFormat.of().formatHex(options.getOscore()) : options.getUriPathString();
            return new Key(call.peer(), path, tagText);
        }
    }

    /** A whole body, which keeps its place and its memory until it is released. */
    public static final class Body {
        private final int length;
        private final Runnable release;
        private Supplier<byte[]> content;
        private Allowance.@Nullable Claim copies;

        private Body(int length, Supplier<byte[]> content, Runnable release) {
            this.length = length;
            this.content = content;
            this.release = release;
        }

        /** The first call joins the blocks. */
        public synchronized byte[] bytes() {
            byte[] joined = content.get();
            content = () -> joined;
            return joined;
        }

        public void release() {
            release.run();
            if (copies != null) {
                copies.close();
            }
        }
    }

    public Uploads(BridgeContext bridge) {
        this.bridge = bridge;
        this.memory = new UploadMemory(bridge.limits());
    }

    /**
     * As {@link #receive(CoapCall)}, for a body that may be large. {@code then} runs on the node's thread, once there
     * is room for the copies that checking, sealing and publishing it make.
     */
    public void receive(CoapCall call, Consumer<Body> then) {
        receive(call).ifPresent(body -> {
            if (body.length < MemoryBudget.LARGE_BYTES) {
                then.accept(body);
            } else {
                body.copies = MemoryBudget.OF_THIS_PROCESS
                        .incoming()
                        .ask((long) COPIES * body.length, () -> bridge.node().execute(() -> then.accept(body)));
            }
        });
    }

    /** Returns the body if this request completes it; otherwise the request has been answered. */
    public Optional<Body> receive(CoapCall call) {
        BlockOption block = call.options().getBlock1();
        byte[] payload = call.request().getPayload();
        String device = deviceOf(call);
        if (block == null) {
            // The place accounts for a datagram, but not for what OSCORE took out of many.
            return admit(call, device, payload.length > call.datagramBytes() ? payload.length : 0, () -> payload);
        }
        if (block.isM() && payload.length != block.getSize()) {
            call.badRequest("a block is short");
            return Optional.empty();
        }
        Key key = Key.of(call);
        Partial earlier = memory.remove(key);
        Partial partial = earlier == null || block.getNum() == 0
                ? new Partial(
                        device,
                        new BlockwiseBody(),
                        requireNonNullElse(call.options().getSize1(), 0),
                        System.nanoTime())
                : new Partial(device, earlier.body(), earlier.announced(), System.nanoTime());
        BlockwiseBody body = partial.body();
        boolean repeated = block.isM() && block.getOffset() + payload.length <= body.length();
        if (!repeated && block.getOffset() != body.length()) {
            call.refuse(REQUEST_ENTITY_INCOMPLETE);
            return Optional.empty();
        }
        if (!repeated) {
            body.append(payload);
        }
        if (!block.isM()) {
            return admit(call, device, body.length(), body::toBytes);
        }
        awaitMore(call, key, partial, block.getNum() == 0);
        return Optional.empty();
    }

    public void sweep() {
        memory.sweep();
    }

    private @Nullable String deviceOf(CoapCall call) {
        Verified sender = call.verified();
        return sender == null
                ? bridge.peers().deviceAt(call.peer())
                : sender.context().device();
    }

    private void awaitMore(CoapCall call, Key key, Partial partial, boolean isFirstBlock) {
        if (!memory.tryPut(key, partial)) {
            refuseAsOverloaded(call, NO_MEMORY);
        } else if (isFirstBlock) {
            // Remembered, because a late copy of it would start the body again.
            call.answer(CONTINUE);
        } else {
            call.answerAndForget(call.response(CONTINUE));
        }
    }

    private Optional<Body> admit(CoapCall call, @Nullable String device, int bytes, Supplier<byte[]> content) {
        FairShares places = device == null ? unauthenticated : authenticated;
        Object sender = device == null ? call.peer() : device;
        int size = RequestDeduplicator.weightOf(call.exchange().getRequest()) / WEIGHT_PER_PLACE_BYTE;
        if (!places.tryTake(sender, size)) {
            refuseAsOverloaded(call, NO_PLACE);
            return Optional.empty();
        }
        if (!memory.tryReserve(device, bytes)) {
            places.giveBack(sender, size);
            refuseAsOverloaded(call, NO_MEMORY);
            return Optional.empty();
        }
        return Optional.of(new Body(bytes, content, () -> {
            places.giveBack(sender, size);
            memory.release(device, bytes);
        }));
    }

    private void refuseAsOverloaded(CoapCall call, String why) {
        bridge.workers().warn(why);
        call.overloaded(why);
    }
}
