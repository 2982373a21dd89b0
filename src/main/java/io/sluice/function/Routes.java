package io.sluice.function;

import io.sluice.web.Origin;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.util.ConcurrentReferenceHashMap;

/** The routes that all functions share. They close their own connections, so an unused one can simply be forgotten. */
final class Routes {
    /** A reloaded bundle is another object, and so gets new connections. */
    private record Key(Origin origin, @Nullable SslBundle bundle) {}

    private final Map<Key, Route> routes = new ConcurrentReferenceHashMap<>();

    Route to(Origin origin, @Nullable SslBundle bundle) {
        Key key = new Key(origin, bundle);
        Route route = routes.get(key);
        if (route != null) {
            return route;
        }
        Route made = new Route(new Dialer(origin, bundle));
        return Objects.requireNonNullElse(routes.putIfAbsent(key, made), made);
    }
}
