package org.ubipri.prisec.gateway.web.server;

import io.micrometer.core.instrument.MeterRegistry;
import jakarta.servlet.ServletException;
import java.io.IOException;
import java.io.PrintWriter;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ErrorReportValve;
import org.springframework.http.MediaType;
import org.ubipri.prisec.gateway.web.Problem;

/** Answers with a problem document where Tomcat refuses a request before any route sees it. */
final class ProblemValve extends ErrorReportValve {
    private final MeterRegistry meters;

    ProblemValve(MeterRegistry meters) {
        this.meters = meters;
    }

    /** Spring would drop the rest of the segment and so act on another id than was meant, or fail on what follows. */
    @Override
    public void invoke(Request request, Response response) throws IOException, ServletException {
        if (hasSemicolon(request) && !response.isError()) {
            response.sendError(400);
        }
        super.invoke(request, response);
    }

    @Override
    protected void report(Request request, Response response, Throwable failure) {
        int status = response.getStatus();
        if (status < 400 || response.getContentWritten() > 0 || !response.setErrorReported()) {
            return;
        }
        response.setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
        try {
            PrintWriter body = response.getReporter();
            if (body != null) {
                String detail = hasSemicolon(request)
                        ? "the path has a semicolon, which no id has"
                        : "the request cannot be served; check its method, its headers, and that its path and query are percent-encoded";
                body.write(new Problem(status, detail).countedIn(meters).toJson());
                response.finishResponse();
            }
        } catch (IOException e) {
            containerLog.debug("The caller hung up", e);
        }
    }

    private static boolean hasSemicolon(Request request) {
        return String.valueOf(request.getRequestURI()).contains(";");
    }
}
