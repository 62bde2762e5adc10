package dev.bpfjfr.services.plain;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

/** The {@link Endpoints} for servers of the {@code jakarta.servlet} API. */
public final class JakartaServlet extends HttpServlet {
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
