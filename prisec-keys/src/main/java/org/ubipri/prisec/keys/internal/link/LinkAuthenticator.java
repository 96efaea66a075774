package org.ubipri.prisec.keys.internal.link;

import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.keys.internal.lifecycle.KeyTransaction;
import org.ubipri.prisec.keys.internal.link.CipherPool.LinkKeys;
import org.ubipri.prisec.keys.spi.link.HeapPlan;
import org.ubipri.prisec.keys.spi.site.LinkState;
import org.ubipri.prisec.keys.spi.store.Callback;
import org.ubipri.prisec.keys.spi.store.SiteRecords.LinkSecrets;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.util.LruMap;

/**
 * Authenticates link requests in two steps. {@link #screen} checks the tag on the caller's thread, under the keys that it
 * remembers, so a forged request never reaches the store's one writing thread. {@link #confirm} then checks in the
 * transaction that those keys are still the link's. A number is never issued twice, so what is remembered can only have
 * been revoked, and no notice from a replica is needed. Keys that are not remembered are fetched, and the tag is checked,
 * in the request's transaction. Thread-safe.
 */
public final class LinkAuthenticator {
    private static final int LINKS_REMEMBERED = Math.min(HeapPlan.OF_THIS_PROCESS.rows(), 100_000);

    /** A frame that is not known to be forged. If its tag has been checked, {@code opened} says under which keys. */
    public record Screened(
            RequestHeader header, byte[] frame, @Nullable Opened opened) {}

    record Opened(LinkKeys keys, byte[] body) {}

    private final CipherPool ciphers;
    private final IssuedNumbers issued;
    private final Map<Long, LinkKeys> links = Collections.synchronizedMap(new LruMap<>(LINKS_REMEMBERED));
    /** Issued numbers that have no link. They are kept apart, so that a flood of them evicts no current link. */
    private final Map<Long, Boolean> deadNumbers = Collections.synchronizedMap(new LruMap<>(LINKS_REMEMBERED));

    public LinkAuthenticator(Store store, CipherPool ciphers) {
        this.ciphers = ciphers;
        this.issued = new IssuedNumbers(store, Store.Transaction::lastDeviceNumber);
    }

    /** Empty for what is too long for a request, or does not start as one. */
    public static Optional<RequestHeader> headerOf(byte[] frame) {
        try {
            return frame.length > RequestHeader.MAX_FRAME_BYTES
                    ? Optional.empty()
                    : Optional.of(RequestHeader.parse(frame));
        } catch (BadFrameException e) {
            return Optional.empty();
        }
    }

    /** Gives nothing for a frame that is known not to be authentic. It waits for no disk. */
    public void screen(byte[] frame, Callback<Optional<Screened>> callback) {
        RequestHeader header = headerOf(frame).orElse(null);
        LinkKeys keys = header == null ? null : links.get(header.deviceNumber());
        if (header == null || (keys == null && deadNumbers.get(header.deviceNumber()) != null)) {
            callback.ended(Optional::empty);
        } else if (keys != null) {
            callback.endWith(() -> ciphers.openRequest(keys, header, frame)
                    .map(body -> new Screened(header, frame, new Opened(keys, body))));
        } else {
            issued.check(
                    header.deviceNumber(),
                    exists -> callback.endWith(
                            () -> exists.get() ? Optional.of(new Screened(header, frame, null)) : Optional.empty()));
        }
    }

    /** Begins to screen a frame. The result waits for the end of that, and may be asked once. */
    public Supplier<Optional<Screened>> screen(byte[] frame) {
        return Callback.start(callback -> screen(frame, callback));
    }

    /** Empty unless the frame is authentic under credentials that count now. It is then a use of them. */
    public Optional<AuthenticRequest> confirm(KeyTransaction tx, Screened request) {
        RequestHeader header = request.header();
        long number = header.deviceNumber();
        LinkState link = tx.records().linkNumbered(number).orElse(null);
        if (link == null || link.stage() == LinkState.Stage.FORMER) {
            links.remove(number);
            if (number <= tx.records().lastDeviceNumber()) {
                tx.notices().afterCommit(() -> deadNumbers.put(number, true));
            }
            return Optional.empty();
        }
        LinkKeys keys = keysOf(tx.records(), link);
        Opened opened = request.opened();
        Optional<byte[]> body;
        if (opened != null && opened.keys().equals(keys)) {
            body = Optional.of(opened.body());
        } else {
            tx.notices().afterCommit(() -> links.put(number, keys));
            body = ciphers.openRequest(keys, header, request.frame());
        }
        return body.map(authentic -> new AuthenticRequest(FirstUse.note(tx, link), keys, header, authentic, ciphers));
    }

    /** As {@link #confirm}, but it changes nothing, and so may give a request that {@code confirm} will not. */
    public Optional<AuthenticRequest> peek(Store.Transaction records, Screened request) {
        RequestHeader header = request.header();
        Opened opened = request.opened();
        return records.linkNumbered(header.deviceNumber()).flatMap(link -> {
            LinkKeys keys = keysOf(records, link);
            return (opened == null ? ciphers.openRequest(keys, header, request.frame()) : Optional.of(opened.body()))
                    .map(body -> new AuthenticRequest(link, keys, header, body, ciphers));
        });
    }

    /** Opens a stored report again. Its link may have been rotated since, but not revoked. */
    public Optional<AuthenticRequest> reopen(KeyTransaction tx, RequestHeader header, byte[] frame) {
        return peek(tx.records(), new Screened(header, frame, null));
    }

    private static LinkKeys keysOf(Store.Transaction records, LinkState link) {
        LinkSecrets secrets = records.secretsOf(link);
        return new LinkKeys(link.number(), link.suite(), secrets.upKey(), secrets.downKey());
    }

    /** For when the database may have been replaced by another. */
    public void forgetAll() {
        links.clear();
        deadNumbers.clear();
    }
}
