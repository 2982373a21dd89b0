package io.sluice.faults.soak;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** What a client asks of Sluice. {@code waits} is how long it lets Sluice hold the answer back. */
record Request(String method, String path, String body, Map<String, String> headers, Duration waits) {
    static Request get(String path) {
        return of("GET", path, "");
    }

    static Request post(String path, String body) {
        return of("POST", path, body);
    }

    static Request patch(String path, String body) {
        return of("PATCH", path, body);
    }

    static Request delete(String path) {
        return of("DELETE", path, "");
    }

    static Request of(String method, String path, String body) {
        return new Request(method, path, body, Map.of(), Duration.ZERO);
    }

    Request with(String header, String value) {
        Map<String, String> more = new HashMap<>(headers);
        more.put(header, value);
        return new Request(method, path, body, more, waits);
    }

    Request waiting(Duration time) {
        return new Request(method, path, body, headers, time);
    }

    @Override
    public String toString() {
        return method + " " + path + " " + headers + " " + body;
    }
}
