package io.sluice.function.http.client;

import java.io.IOException;

/** The proxy certainly did not pass the call on. The message holds no part of the proxy's URL or of its answer. */
public final class ProxyRefusal extends IOException {
    ProxyRefusal(String message) {
        super(message);
    }

    static ProxyRefusal answered(int status) {
        String advice = switch (status) {
            case 401, 407 -> "; check the user and password in sluice.proxy";
            case 403 -> "; check that it allows this host and port";
            default -> status >= 500 ? "; it may be unable to reach the host" : "";
        };
        return new ProxyRefusal("the proxy answered " + status + advice);
    }
}
