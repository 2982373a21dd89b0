package io.sluice.access;

import io.sluice.testing.Answer;
import io.sluice.testing.RawConnection;

/** Sends requests exactly as written, where an HTTP client would tidy or refuse them. */
final class Wire {
    private Wire() {}

    /** As HTTP/1.0, which needs no Host and is not answered in chunks. */
    static Answer send(int port, String methodAndPath, String... headers) {
        String head = methodAndPath + " HTTP/1.0\r\n" + String.join("\r\n", headers);
        try (RawConnection connection = new RawConnection(port)) {
            return connection.send(head.strip() + "\r\n\r\n").read();
        }
    }
}
