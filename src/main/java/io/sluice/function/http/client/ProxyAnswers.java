package io.sluice.function.http.client;

import java.io.IOException;
import java.util.Arrays;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.HttpResponse;

/**
 * Keeps a proxy's own answers to a plain http call from being judged as the backend's. A proxy can answer with an error
 * after the backend has applied the call, and neither its 403 nor a 503 in {@code retryOn} would then mean "not
 * applied". HTTP has no reliable mark for such answers, so this goes by the status and by the marks of Squid and
 * Tinyproxy.
 */
final class ProxyAnswers {
    private ProxyAnswers() {}

    /**
     * Returns only if the answer can be taken as the backend's.
     *
     * @throws ProxyRefusal if the call was certainly not passed on
     * @throws IOException if nobody can tell what became of the call
     */
    static void requireBackends(HttpResponse head) throws IOException {
        int status = head.getCode();
        if (status < 300) {
            return;
        } else if (status == 407 || isTinyproxysRefusal(head)) {
            throw ProxyRefusal.answered(status);
        } else if (isMarkedAsOwn(head) || mayBeUnmarkedOwn(head)) {
            throw new IOException("the proxy answered " + status + ", perhaps after the backend had got the call");
        }
    }

    /** Tinyproxy answers a wrong password with 401. It gives these three answers only before it has a connection. */
    private static boolean isTinyproxysRefusal(HttpResponse head) {
        int status = head.getCode();
        return has(head, HttpHeaders.SERVER, "tinyproxy")
                && (status == 401 || status == 403 || "Unable to connect".equals(head.getReasonPhrase()));
    }

    /** Even Squid's 403 leaves doubt, since Squid can also deny the answer to a call. Proxy-Status is RFC 9209. */
    private static boolean isMarkedAsOwn(HttpResponse head) {
        return has(head, HttpHeaders.SERVER, "tinyproxy")
                || head.containsHeader("X-Squid-Error")
                || has(head, "Proxy-Status", "error=");
    }

    /** Any proxy gives these statuses when it loses the backend, but then names no time at which to come back. */
    private static boolean mayBeUnmarkedOwn(HttpResponse head) {
        int status = head.getCode();
        boolean gatewayError =
                status == 502 || status == 504 || (status == 503 && !head.containsHeader(HttpHeaders.RETRY_AFTER));
        boolean marksItsOwn = has(head, HttpHeaders.VIA, "(tinyproxy") || has(head, HttpHeaders.VIA, "(squid");
        return gatewayError && !marksItsOwn;
    }

    private static boolean has(HttpResponse head, String name, String text) {
        return Arrays.stream(head.getHeaders(name))
                .anyMatch(header -> header.getValue().contains(text));
    }
}
