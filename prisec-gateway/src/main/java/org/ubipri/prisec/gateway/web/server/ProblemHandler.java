package org.ubipri.prisec.gateway.web.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.micrometer.core.instrument.MeterRegistry;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.ErrorResponse;
import org.springframework.web.HttpRequestMethodNotSupportedException;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.context.request.async.AsyncRequestNotUsableException;
import org.springframework.web.servlet.NoHandlerFoundException;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.gateway.storage.StoreException;
import org.ubipri.prisec.gateway.web.Problem;
import org.ubipri.prisec.gateway.web.Problem.Code;
import org.ubipri.prisec.keys.spi.site.SiteException;
import org.ubipri.prisec.spi.text.Text;

/** Turns whatever a route throws into a problem document. */
@RestControllerAdvice
final class ProblemHandler {
    private static final Logger LOG = LoggerFactory.getLogger(ProblemHandler.class);

    private final MeterRegistry meters;

    ProblemHandler(MeterRegistry meters) {
        this.meters = meters;
    }

    @ExceptionHandler
    @Nullable
    ResponseEntity<byte[]> answer(Exception failure, HttpServletResponse response) throws Exception {
        if (response.isCommitted() && MediaType.APPLICATION_NDJSON_VALUE.equals(response.getContentType())) {
            String problem = problemOf(failure).countedIn(meters).toJson().strip();
            response.getOutputStream().write(("{\"problem\":" + problem + "}\n").getBytes(UTF_8));
            return null;
        }
        if (response.isCommitted()) {
            // The server then cuts the connection, so that half an export cannot pass for a whole one.
            throw failure;
        }
        response.resetBuffer();
        return problemOf(failure).countedIn(meters).toResponse();
    }

    /** The caller has hung up, so there is nobody to tell. */
    @ExceptionHandler({IOException.class, AsyncRequestNotUsableException.class})
    void ignore(HttpServletResponse response) {
        response.setStatus(HttpStatus.BAD_REQUEST.value());
    }

    private static Problem problemOf(Exception failure) {
        String message = String.valueOf(failure.getMessage());
        if (failure instanceof Problem problem) {
            return problem;
        } else if (failure instanceof InvalidInputException invalid) {
            return new Problem(Code.INVALID_INPUT, message).at(invalid.where());
        } else if (failure instanceof SiteException conflict) {
            return switch (conflict.code()) {
                case NOT_FOUND -> new Problem(Code.NOT_FOUND, message);
                case OVERLAP -> new Problem(Code.OVERLAP, message).at("topic");
                case IN_USE -> new Problem(Code.IN_USE, message);
            };
        } else if (failure instanceof PrisecException refusal) {
            return Problem.of(refusal);
        } else if (failure instanceof StoreException) {
            LOG.debug("The store failed a request", failure);
            return new Problem(Code.UNAVAILABLE, message).retryShortly();
        } else if (failure instanceof ErrorResponse framework) {
            return problemOfFramework(framework);
        }
        LOG.error("A request failed", failure);
        return new Problem(Code.INTERNAL_ERROR, "the gateway failed; its log has the cause");
    }

    private static Problem problemOfFramework(ErrorResponse failure) {
        if (failure instanceof NoHandlerFoundException missing) {
            return new Problem(
                    Code.NOT_FOUND,
                    "there is no route " + Text.quote(missing.getRequestURL()) + "; /api/v1/openapi.json lists them");
        } else if (failure instanceof HttpRequestMethodNotSupportedException wrong) {
            String allowed = String.join(", ", requireNonNullElse(wrong.getSupportedMethods(), new String[0]));
            return new Problem(Code.METHOD_NOT_ALLOWED, "this route takes only " + allowed)
                    .withHeader(HttpHeaders.ALLOW, allowed);
        }
        return new Problem(
                failure.getStatusCode().value(),
                String.valueOf(failure.getBody().getDetail()));
    }
}
