package io.sluice.function.http.client;

import io.sluice.common.Origin;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;
import org.springframework.util.ConcurrentReferenceHashMap;

/**
 * The connection pools that calls, tokens and callbacks all share. They are softly held, since each closes its own idle
 * connections in any case.
 */
@Component
public final class ConnectionPools {
    /** A reloaded bundle is another object, and so gets new connections. */
    private record Destination(Origin origin, @Nullable SslBundle bundle) {}

    private final Map<Destination, ConnectionPool> pools = new ConcurrentReferenceHashMap<>();
    private final ProxySettings proxies;

    public ConnectionPools(Environment settings) {
        proxies = ProxySettings.of(settings);
    }

    /** What to hide in an answer, in case a proxy or a backend echoes it. */
    public List<String> proxyCredentials() {
        return proxies.credentials();
    }

    public ConnectionPool to(Origin origin, @Nullable SslBundle bundle) {
        Destination key = new Destination(origin, bundle);
        ConnectionPool known = pools.get(key);
        if (known != null) {
            return known;
        }
        ConnectionPool made = new ConnectionPool(new Dialer(origin, bundle, proxies.proxyFor(origin)));
        return Objects.requireNonNullElse(pools.putIfAbsent(key, made), made);
    }
}
