package io.sluice.client.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

/** A TCP proxy on loopback, which stands for the network between a client and the {@link Server}. */
public final class Link implements AutoCloseable {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private final int target = Server.PORT;
    private final ServerSocket listener;
    private final Queue<Socket> sockets = new ConcurrentLinkedQueue<>();
    private final Queue<String> requests = new ConcurrentLinkedQueue<>();
    private final AtomicInteger answersToLose = new AtomicInteger();
    private final AtomicReference<Stall> nextStall = new AtomicReference<>();
    private volatile String unknownPath = "";
    private volatile int refusal = -1;
    private volatile boolean cut;
    private volatile boolean down;

    /** One request that hangs on its way, while others get through. */
    public record Stall(String beginning, CountDownLatch caught, CountDownLatch freed, CountDownLatch answered) {
        public boolean hasCaught() {
            return caught.getCount() == 0;
        }

        /** Returns once the server has answered it. */
        public void free() throws InterruptedException {
            freed.countDown();
            answered.await();
        }
    }

    public Link() {
        try {
            listener = new ServerSocket(0, 256, LOOPBACK);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Background.run(this::accept);
    }

    public URI url() {
        return URI.create("http://127.0.0.1:" + listener.getLocalPort());
    }

    /** Nothing gets through, not even a close. As with TCP, what was sent meanwhile arrives after {@link #heal}. */
    public void cut() {
        cut = true;
    }

    /** Every connection breaks, as when a replica has crashed behind a proxy. */
    public void crash() throws IOException {
        down = true;
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    /** The server handles that many requests, and their connections break in place of the answers. */
    public void loseAnswers(int count) {
        answersToLose.set(count);
    }

    /** Stalls the next request that begins so. */
    public Stall stall(String beginning) {
        Stall stall = new Stall(beginning, new CountDownLatch(1), new CountDownLatch(1), new CountDownLatch(1));
        nextStall.set(stall);
        return stall;
    }

    /** Requests for that path get the server's 404, as from a version that does not have it. */
    public void hide(String path) {
        unknownPath = path;
    }

    /** Requests for that path get a proxy's own page with that status, or with 0 have their connection closed. */
    public void refuse(String path, int status) {
        refusal = status;
        hide(path);
    }

    public void heal() {
        cut = false;
        down = false;
        loseAnswers(0);
    }

    /** The requests that got through and begin so, as in {@code POST /batches}. */
    public long requests(String beginning) {
        return requests.stream().filter(line -> line.startsWith(beginning)).count();
    }

    private void accept() throws IOException {
        while (true) {
            Socket client = listener.accept();
            sockets.add(client);
            Background.run(() -> {
                try (client;
                        Socket server = new Socket(LOOPBACK, target)) {
                    AtomicReference<Stall> stalled = new AtomicReference<>();
                    Background.run(() -> copy(client, server, false, stalled));
                    copy(server, client, true, stalled);
                }
            });
        }
    }

    private void copy(Socket from, Socket to, boolean answers, AtomicReference<Stall> stalled)
            throws IOException, InterruptedException {
        byte[] buffer = new byte[16_384];
        try (from;
                to) {
            to.setTcpNoDelay(true);
            while (true) {
                int length = from.getInputStream().read(buffer);
                while (cut) {
                    Thread.sleep(20);
                }
                if (length < 0 || down || (answers && answersToLose.getAndDecrement() > 0)) {
                    return;
                } else if (!answers) {
                    String request = new String(buffer, 0, Math.min(length, 200), ISO_8859_1);
                    requests.add(request);
                    awaitStall(request, stalled);
                    if (!unknownPath.isEmpty() && request.contains(" " + unknownPath + " ")) {
                        buffer[request.indexOf(unknownPath) + 1] = '_';
                    }
                } else if (refusal >= 0 && new String(buffer, 0, length, ISO_8859_1).startsWith("HTTP/1.1 404")) {
                    String page = "HTTP/1.1 " + refusal + " \r\nContent-Length: 6\r\nConnection: close\r\n\r\n<html>";
                    to.getOutputStream().write((refusal == 0 ? "" : page).getBytes(ISO_8859_1));
                    return;
                } else if (stalled.get() != null) {
                    stalled.get().answered().countDown();
                }
                to.getOutputStream().write(buffer, 0, length);
            }
        }
    }

    private void awaitStall(String request, AtomicReference<Stall> stalled) throws InterruptedException {
        Stall stall = nextStall.get();
        if (stall != null && request.startsWith(stall.beginning()) && nextStall.compareAndSet(stall, null)) {
            stalled.set(stall);
            stall.caught().countDown();
            stall.freed().await();
        }
    }

    /** Connections are refused from here on. */
    @Override
    public void close() throws IOException {
        listener.close();
        crash();
        cut = false;
    }
}
