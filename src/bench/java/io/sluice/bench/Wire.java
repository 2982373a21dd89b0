package io.sluice.bench;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** One HTTP client on a keep-alive connection to loopback. It sends a request only once the last is answered. */
final class Wire implements Link.Listener, AutoCloseable {
    private final InetSocketAddress address;
    private final String commonHeaders;
    private volatile Link link;
    private volatile CompletableFuture<Message> response;

    Wire(int port, Map<String, String> headers) {
        address = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
        StringBuilder lines = new StringBuilder("Host: 127.0.0.1:" + port + "\r\nContent-Type: application/json\r\n");
        headers.forEach((name, value) -> lines.append(name + ": " + value + "\r\n"));
        commonHeaders = lines.toString();
    }

    /** {@code request} is a method and a path, and {@code headers} are whole lines. */
    CompletableFuture<Message> send(String request, String headers, String body) {
        CompletableFuture<Message> next = new CompletableFuture<>();
        response = next;
        if (link == null || !link.isOpen()) {
            link = new Link(Unchecked.get(() -> SocketChannel.open(address)), this);
        }
        link.write(request + " HTTP/1.1\r\n" + commonHeaders + headers + "Content-Length: " + body.length() + "\r\n\r\n"
                + body);
        return next;
    }

    CompletableFuture<Message> send(String request, String body) {
        return send(request, "", body);
    }

    @Override
    public void onMessage(Link from, Message message) {
        if (message.header("Connection").equals("close")) {
            from.close();
        }
        response.complete(message);
    }

    @Override
    public void onLoss(Link from, Exception cause) {
        response.completeExceptionally(cause);
    }

    @Override
    public void close() {
        if (link != null) {
            link.close();
        }
    }
}
