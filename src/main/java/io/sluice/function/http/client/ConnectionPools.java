package io.sluice.function.http.client;

import io.sluice.common.Origin;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.util.ConcurrentReferenceHashMap;

/** The routes that all functions share. They close their own connections, so an unused one can simply be forgotten. */
public final class ConnectionPools {
    /** A reloaded bundle is another object, and so gets new connections. */
    private record Key(Origin origin, @Nullable SslBundle bundle) {}

    private final Map<Key, ConnectionPool> routes = new ConcurrentReferenceHashMap<>();

    public ConnectionPool to(Origin origin, @Nullable SslBundle bundle) {
        Key key = new Key(origin, bundle);
        ConnectionPool route = routes.get(key);
        if (route != null) {
            return route;
        }
        ConnectionPool made = new ConnectionPool(new Dialer(origin, bundle));
        return Objects.requireNonNullElse(routes.putIfAbsent(key, made), made);
    }
}
