package org.ubipri.prisec.keys.internal.link;

import java.util.Optional;
import java.util.function.Supplier;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.keys.internal.lifecycle.KeyIssuer;
import org.ubipri.prisec.keys.internal.lifecycle.KeyTransaction;
import org.ubipri.prisec.keys.internal.lifecycle.TransactionRunner;
import org.ubipri.prisec.keys.internal.link.LinkAuthenticator.Screened;
import org.ubipri.prisec.keys.spi.link.LinkService.Answer;
import org.ubipri.prisec.keys.spi.link.LinkService.Listener;
import org.ubipri.prisec.keys.spi.link.LinkService.Registration;
import org.ubipri.prisec.keys.spi.store.Callback;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** Turns a request frame into its reply: it authenticates the frame, and has it handled in one transaction. */
public final class LinkResponder {
    private final TransactionRunner transactions;
    private final LinkAuthenticator authenticator;
    private final KeyIssuer issuer;
    private final ProofChecks checks;
    private final RequestHistory history = new RequestHistory();
    private final Declarations declarations = new Declarations();

    public LinkResponder(
            TransactionRunner transactions, LinkAuthenticator authenticator, KeyIssuer issuer, CipherPool ciphers) {
        this.checks = new ProofChecks(ciphers);
        this.transactions = transactions;
        this.authenticator = authenticator;
        this.issuer = issuer;
    }

    public Optional<Answer> answer(byte[] frame, boolean overMqtt) {
        return authenticator
                .screen(frame)
                .get()
                .flatMap(request -> transactions.run(tx -> answer(tx, request, overMqtt)));
    }

    public void answer(byte[] frame, Callback<Optional<Answer>> callback) {
        authenticator.screen(
                frame,
                screened -> callback.failIfThrown(() -> {
                    Optional<Screened> request = screened.get();
                    if (request.isPresent()) {
                        transactions.run(tx -> answer(tx, request.get(), false), callback);
                    } else {
                        callback.ended(Optional::empty);
                    }
                }));
    }

    public Optional<Registration> register(byte[] frame) {
        return authenticator
                .screen(frame)
                .get()
                .flatMap(screened -> transactions.run(
                        tx -> authenticator.confirm(tx, screened).flatMap(request -> register(tx, request))));
    }

    private Optional<Answer> answer(KeyTransaction tx, Screened screened, boolean overMqtt) {
        return authenticator
                .confirm(tx, screened)
                .flatMap(request -> handle(tx, request, overMqtt).map(request::answer));
    }

    private Optional<Registration> register(KeyTransaction tx, AuthenticRequest request) {
        return filterOf(request.body())
                .flatMap(filter -> handle(tx, request, false)
                        .map(reply -> new Registration(
                                new Listener(
                                        request.link().device(),
                                        request.header().run(),
                                        filter),
                                request.header().sequence(),
                                reply.get() instanceof LinkReply.Ok,
                                request.answer(reply).reply())));
    }

    private Optional<Supplier<LinkReply>> handle(KeyTransaction tx, AuthenticRequest request, boolean overMqtt) {
        return new RequestHandler(tx, issuer, checks, declarations, request.link(), request.header(), overMqtt)
                .answer(request, history);
    }

    private static Optional<TopicFilter> filterOf(byte[] body) {
        try {
            return LinkRequest.parse(body) instanceof LinkRequest.Listen listen
                    ? Optional.of(TopicFilter.parse(listen.filter()))
                    : Optional.empty();
        } catch (BadFrameException | InvalidInputException e) {
            return Optional.empty();
        }
    }
}
