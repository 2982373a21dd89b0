package io.sluice.common;

import java.net.URI;
import java.util.Locale;
import java.util.Objects;

/** The scheme, host and port of an HTTP URL, spelled one way so that origins can be compared. */
public record Origin(String scheme, String host, int port) {
    public static Origin of(URI url) {
        return of("A URL", url);
    }

    /** Throws a 400 {@link Problem} that names the field. */
    public static Origin of(String field, URI url) {
        String scheme = String.valueOf(url.getScheme()).toLowerCase(Locale.ROOT);
        boolean secure = scheme.equals("https");
        // URI rejects a host with an underscore, as Docker Compose's names have, so it parses a copy without one.
        String authority = Objects.requireNonNullElse(url.getRawAuthority(), "");
        URI plain = URI.create("//" + authority.replace('_', 'x') + "/");
        int port = plain.getPort() >= 0 ? plain.getPort() : secure ? 443 : 80;
        if (plain.getHost() == null || !(secure || scheme.equals("http")) || port == 0 || port > 65_535) {
            throw Problem.badRequest(field + " must begin with http:// or https:// and have a valid host and port.");
        }
        int start = authority.indexOf('@') + 1;
        String host = authority.substring(start, start + plain.getHost().length());
        if (secure && host.contains("_")) {
            throw Problem.badRequest(field + " has an underscore in its host, which no certificate can match."
                    + " Give the backend a name without one.");
        }
        return new Origin(scheme, host.toLowerCase(Locale.ROOT), port);
    }

    @Override
    public String toString() {
        return scheme + "://" + host + ":" + port;
    }
}
