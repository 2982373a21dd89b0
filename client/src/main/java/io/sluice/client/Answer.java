package io.sluice.client;

import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpConnectTimeoutException;
import java.util.Objects;
import java.util.Set;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/**
 * How one try at one replica ended.
 *
 * @param status 0 if no whole answer came
 * @param json null unless the body was a JSON object
 * @param download the body of an export, which the receiver closes
 */
record Answer(
        URI from,
        int status,
        Json json,
        @Nullable Spool download,
        @Nullable Throwable failure) {

    /** With these codes Sluice says that it did nothing, and that another try or replica may do better. */
    private static final Set<String> BUSY = Set.of(
            "request-timeout",
            "too-many-waiters",
            "too-many-uploads",
            "too-many-exports",
            "disk-low",
            "upload-abandoned",
            "issuer-unavailable");

    private static final Set<String> STOPPED = Set.of("stopping", "service-unavailable");

    static Answer of(URI from, int status, String body) {
        Json json = Json.NULL;
        try {
            json = body.startsWith("{") ? Json.parse(body) : json;
        } catch (IllegalArgumentException notJson) {
            // Such an answer is not Sluice's, and is judged by its status alone.
        }
        return new Answer(from, status, json, null, null);
    }

    static Answer none(URI from, Throwable failure) {
        return new Answer(from, 0, Json.NULL, null, failure);
    }

    boolean isOk() {
        return status / 100 == 2 && (status == 204 || download != null || json.isObject());
    }

    /** Whether it says nothing about the request itself, so that another try may succeed. */
    boolean isTransient() {
        return status == 0 || status >= 500 || isBusy() || (code().isEmpty() && (status == 408 || status == 429));
    }

    /** As opposed to a proxy's own answer, or none. */
    boolean isFromSluice() {
        return isOk() || json.get("type").optionalString().orElse("").startsWith("urn:sluice:problem:");
    }

    boolean isBusy() {
        return BUSY.contains(code());
    }

    /** Whether the request may have taken effect, though this is no success. */
    boolean leavesDoubt() {
        if (status == 0) {
            return !wasNeverSent();
        }
        boolean refused = status / 100 == 3 || (status / 100 == 4 && status != 408);
        return !isOk() && !refused && !isBusy() && !STOPPED.contains(code());
    }

    private boolean wasNeverSent() {
        return failure instanceof ConnectException
                || failure instanceof HttpConnectTimeoutException
                || failure instanceof SSLHandshakeException;
    }

    String code() {
        return status < 400 ? "" : json.get("code").optionalString().orElse("");
    }

    boolean is(String code) {
        return code().equals(code);
    }

    String detail() {
        if (!code().isEmpty()) {
            return json.get("detail").optionalString().orElse(code());
        }
        return from + " answered " + status
                + (status / 100 == 3
                        ? ", a redirect, which is never followed. Use the URL that it leads to."
                        : ", but not as Sluice does. Check the URL, and any proxy on the way.");
    }

    String describe() {
        if (failure == null) {
            return code().isEmpty() ? detail() : from + " answered " + status + ". " + detail();
        } else if (failure instanceof ConnectException) {
            return "no connection to " + from + " could be made.";
        }
        return from + " gave no answer (" + Objects.requireNonNullElse(failure.getMessage(), failure) + ").";
    }

    RefusedException refusal() {
        if (status == 401 || status == 403) {
            return new NotAllowedException(this);
        } else if (is(PoolFullException.CODE)) {
            return new PoolFullException(this);
        }
        return is("lock-held") ? new LockHeldException(this) : new RefusedException(this);
    }
}
