package io.sluice.access;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.sluice.testing.Answer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpHeaders;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Sends requests exactly as written, where an HTTP client would tidy or refuse them. */
final class Wire {
    private Wire() {}

    static Socket connect(int port) throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setSoTimeout(60_000);
        return socket;
    }

    /** As HTTP/1.0, so that the answer is not chunked. */
    static Answer send(int port, String methodAndPath, String... headers) {
        try (Socket socket = connect(port)) {
            String head = (methodAndPath + " HTTP/1.0\r\n" + String.join("\r\n", headers)).strip();
            socket.getOutputStream().write((head + "\r\n\r\n").getBytes(ISO_8859_1));
            String[] answer = new String(socket.getInputStream().readAllBytes(), ISO_8859_1).split("\r\n\r\n", 2);
            Map<String, List<String>> fields = answer[0]
                    .lines()
                    .skip(1)
                    .map(line -> line.split(": ", 2))
                    .collect(Collectors.groupingBy(
                            field -> field[0], Collectors.mapping(field -> field[1], Collectors.toList())));
            return new Answer(
                    Integer.parseInt(answer[0].substring(9, 12)), HttpHeaders.of(fields, (_, _) -> true), answer[1]);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
