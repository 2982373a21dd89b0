package io.sluice.function.http.client;

import io.sluice.common.Origin;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.util.ConcurrentReferenceHashMap;

/** The connection pools that all functions share, softly held: each closes its own idle connections in any case. */
public final class ConnectionPools {
    /** A reloaded bundle is another object, and so gets new connections. */
    private record Destination(Origin origin, @Nullable SslBundle bundle) {}

    private final Map<Destination, ConnectionPool> pools = new ConcurrentReferenceHashMap<>();

    public ConnectionPool to(Origin origin, @Nullable SslBundle bundle) {
        Destination key = new Destination(origin, bundle);
        ConnectionPool known = pools.get(key);
        if (known != null) {
            return known;
        }
        ConnectionPool made = new ConnectionPool(new Dialer(origin, bundle));
        return Objects.requireNonNullElse(pools.putIfAbsent(key, made), made);
    }
}
