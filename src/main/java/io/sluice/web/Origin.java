package io.sluice.web;

import java.net.URI;
import java.util.Locale;

/** The scheme, host and port of an HTTP URL, spelled one way so that origins can be compared. */
public record Origin(String scheme, String host, int port) {
    public static Origin of(URI url) {
        String scheme = String.valueOf(url.getScheme()).toLowerCase(Locale.ROOT);
        boolean secure = scheme.equals("https");
        if (url.getHost() == null || !(secure || scheme.equals("http")) || url.getPort() > 65_535) {
            throw Problem.badRequest("A URL must begin with http:// or https:// and a valid host and port.");
        }
        int port = url.getPort() >= 0 ? url.getPort() : secure ? 443 : 80;
        return new Origin(scheme, url.getHost().toLowerCase(Locale.ROOT), port);
    }

    @Override
    public String toString() {
        return scheme + "://" + host + ":" + port;
    }
}
