package io.sluice.access;

import io.sluice.common.Problem;
import jakarta.servlet.http.HttpServletRequest;
import java.net.InetAddress;
import java.util.regex.Pattern;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.core.env.Environment;
import org.springframework.http.HttpHeaders;

/**
 * With no tokens set, every caller is admin. This keeps out other machines, and web pages in a browser on this one. A
 * page is recognised by its Origin header or, if it has pointed its own DNS name at loopback, by its Host header.
 */
final class OpenAuthenticator implements Authenticator {
    private static final Pattern LOOPBACK =
            Pattern.compile("(?:127(?:\\.\\d{1,3}){3}|localhost|\\[::1])(?::\\d+)?", Pattern.CASE_INSENSITIVE);

    private final boolean anyHost;

    /** Unless {@code anyHost}, refuses to start if Sluice would listen on an address other than loopback. */
    OpenAuthenticator(boolean anyHost, Environment environment) {
        this.anyHost = anyHost;
        if (!anyHost) {
            requireLoopback(environment, "server.address");
            if (ManagementPortType.get(environment) == ManagementPortType.DIFFERENT) {
                requireLoopback(environment, "management.server.address");
            }
        }
    }

    private static void requireLoopback(Environment environment, String setting) {
        InetAddress address =
                Binder.get(environment).bind(setting, InetAddress.class).orElse(null);
        if (address == null || !address.isLoopbackAddress()) {
            throw new FailureAnalyzedException(
                    "%s is %s and no tokens are set, so anyone on the network would be admin."
                            .formatted(setting, address == null ? "every address" : address.getHostAddress()),
                    """
                    Do one of these:
                      set sluice.tokens.admin.secret to the output of "openssl rand -hex 32", and sluice.tokens.admin.scopes=admin
                        (in the environment: SLUICE_TOKENS_ADMIN_SECRET and SLUICE_TOKENS_ADMIN_SCOPES);
                      set spring.security.oauth2.resourceserver.jwt.issuer-uri;
                      set %s=127.0.0.1;
                      set sluice.open=true, if something else keeps strangers out.""".formatted(setting));
        }
    }

    @Override
    public void screen(HttpServletRequest request) {
        String host = request.getHeader(HttpHeaders.HOST);
        if (!anyHost && host != null && !LOOPBACK.matcher(host).matches()) {
            throw Problem.forbidden("Without tokens, the Host must be localhost or a loopback address."
                    + " To use another name, set sluice.tokens.");
        }
        String origin = request.getHeader(HttpHeaders.ORIGIN);
        if (origin != null
                && !origin.equalsIgnoreCase("http://" + host)
                && !origin.equalsIgnoreCase("https://" + host)) {
            throw Problem.forbidden("Without tokens, requests from a page of another Origin are refused."
                    + " Use Sluice's own console, or set sluice.tokens.");
        }
    }

    @Override
    public Bearer identify(HttpServletRequest request) {
        return Bearer.UNRESTRICTED;
    }
}
