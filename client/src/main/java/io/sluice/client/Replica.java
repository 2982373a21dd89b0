package io.sluice.client;

import java.net.URI;
import java.net.http.HttpClient;
import java.time.Duration;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * One URL of Sluice. It has threads of its own, so that a name which does not resolve delays no other replica.
 *
 * @param transfers for uploads and exports, whose threads may wait for a disk
 */
record Replica(URI url, Connections requests, Connections transfers) implements AutoCloseable {
    static Replica at(URI url, @Nullable SSLContext tls, Duration connectTimeout) {
        if (url.getRawUserInfo() != null) {
            throw new IllegalArgumentException("Sluice's URL must not hold a user or password. Give a token instead.");
        }
        boolean http = "http".equalsIgnoreCase(url.getScheme()) || "https".equalsIgnoreCase(url.getScheme());
        if (!http || url.getHost() == null || url.getRawQuery() != null || url.getRawFragment() != null) {
            throw new IllegalArgumentException(
                    "\"" + url + "\" is no URL of Sluice. It must be like http://localhost:8080, without a query.");
        }
        return new Replica(
                url, new Connections(url, tls, connectTimeout, false), new Connections(url, tls, connectTimeout, true));
    }

    URI resolve(String target) {
        String base = url.toString();
        return URI.create(base.endsWith("/") ? base + target.substring(1) : base + target);
    }

    HttpClient clientFor(Request request) {
        return (request.upload != null || request.downloads ? transfers : requests).http();
    }

    @Override
    public void close() {
        requests.close();
        transfers.close();
    }
}
