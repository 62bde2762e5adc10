package dev.bpfjfr.services.plain;

import javax.servlet.AsyncContext;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;

/** The {@link Endpoints} for servers of the {@code javax.servlet} API. */
public final class JavaxServlet extends HttpServlet {
    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response) {
        String path = request.getRequestURI();
        AsyncContext async = Endpoints.isAsync(path) ? request.startAsync() : null;
        Endpoints.serve(path, request.getQueryString(), (status, body) -> {
            response.setStatus(status);
            response.setContentLength(body.length);
            response.getOutputStream().write(body);
            if (async != null) {
                async.complete();
            }
        });
    }
}
