package io.sluice.bench;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/**
 * Makes a server on loopback seem far away. Any amount of data can be under way at once, so it adds time and does not
 * limit throughput.
 *
 * <p>The whole delay is put on the server's answers. Clients cannot tell that from half each way, and one timer is more
 * exact than two.
 */
final class DelayRelay implements AutoCloseable {
    private static final int BUFFER_BYTES = 256 * 1024;

    private final ServerSocket listener = Unchecked.get(() -> new ServerSocket(0, 0, InetAddress.getLoopbackAddress()));
    private final int serverPort;
    private volatile long delayNanos;

    DelayRelay(int serverPort) {
        this.serverPort = serverPort;
        inBackground(listener, () -> {
            while (!listener.isClosed()) {
                connect(listener.accept());
            }
        });
    }

    int port() {
        return listener.getLocalPort();
    }

    /** Applies to open connections too. */
    void delayBy(Duration delay) {
        delayNanos = delay.toNanos();
    }

    private void connect(Socket client) throws IOException {
        Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
        client.setTcpNoDelay(true);
        server.setTcpNoDelay(true);
        inBackground(server, () -> passRequests(client, server));
        inBackground(client, () -> passAnswers(server, client));
    }

    private static void passRequests(Socket client, Socket server) throws IOException {
        InputStream requests = client.getInputStream();
        byte[] buffer = new byte[BUFFER_BYTES];
        for (int count = requests.read(buffer); count >= 0; count = requests.read(buffer)) {
            server.getOutputStream().write(buffer, 0, count);
        }
    }

    private void passAnswers(Socket server, Socket client) throws IOException {
        InputStream answers = server.getInputStream();
        byte[] buffer = new byte[BUFFER_BYTES];
        try (ExecutorService sender = Executors.newSingleThreadExecutor()) {
            for (int count = answers.read(buffer); count >= 0; count = answers.read(buffer)) {
                long due = System.nanoTime() + delayNanos;
                byte[] piece = Arrays.copyOf(buffer, count);
                var _ = sender.submit(() -> {
                    TimeUnit.NANOSECONDS.sleep(due - System.nanoTime());
                    client.getOutputStream().write(piece);
                    return null;
                });
            }
        }
    }

    /** Closes the socket when the work ends, which passes a lost connection on to the other side. */
    private static void inBackground(AutoCloseable socket, Unchecked.Action work) {
        Thread.ofPlatform().name("relay").daemon().start(() -> {
            try (socket) {
                work.run();
            } catch (Exception closed) {
                // One side has hung up.
            }
        });
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
