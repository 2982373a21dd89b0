package io.sluice.faults;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** A TCP proxy on loopback, which stands for the network between two processes. */
public final class Link implements AutoCloseable {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    private static final Trap NO_TRAP = new Trap("", () -> true);

    private final ServerSocket listener;
    private final int target;
    private volatile boolean cut;
    private volatile Trap trap = NO_TRAP;
    private volatile Duration roundTrip = Duration.ZERO;
    private volatile Supplier<Duration> lateness = () -> Duration.ZERO;

    private record Trap(String reply, BooleanSupplier deliver) {}

    Link(int target) {
        this.target = target;
        try {
            listener = new ServerSocket(0, 128, LOOPBACK);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Thread.startVirtualThread(this::accept);
    }

    int port() {
        return listener.getLocalPort();
    }

    /** Nothing gets through, not even a close. As with TCP, what was sent meanwhile arrives after {@link #heal}. */
    public void cut() {
        cut = true;
    }

    /** Asks before passing on PostgreSQL's word that such a command is done. On false, the connection breaks. */
    public void beforeReplyTo(String command, BooleanSupplier deliver) {
        trap = new Trap(command + "\0", deliver);
    }

    /** The same, for any reply after which PostgreSQL has, or does not have, a transaction open. */
    public void beforeReplyThatLeaves(boolean transactionOpen, BooleanSupplier deliver) {
        trap = new Trap("Z\0\0\0\5" + (transactionOpen ? "T" : "I"), deliver);
    }

    /** Asks about each request. Unless it gets zero, the sender's connection breaks, and the request arrives that late. */
    public void deliverLate(Supplier<Duration> lateness) {
        this.lateness = lateness;
    }

    /** This is how far apart the two ends are, so {@link #heal} leaves it as it is. */
    public void setRoundTrip(Duration time) {
        roundTrip = time;
    }

    /** The server acts on the next request, and the connection breaks before its reply. */
    void loseNextReply() {
        trap = new Trap("", () -> {
            heal();
            return false;
        });
    }

    public void heal() {
        cut = false;
        trap = NO_TRAP;
        lateness = () -> Duration.ZERO;
    }

    private void accept() {
        try {
            while (true) {
                Socket client = listener.accept();
                Thread.startVirtualThread(() -> serve(client));
            }
        } catch (IOException closed) {
            // Only close() ends it.
        }
    }

    private void serve(Socket client) {
        try (client;
                Socket server = new Socket(LOOPBACK, target)) {
            Thread.startVirtualThread(() -> copy(client, server, false));
            copy(server, client, true);
        } catch (IOException refused) {
            // The client sees its connection close.
        }
    }

    private void copy(Socket from, Socket to, boolean replies) {
        byte[] buffer = new byte[16_384];
        try (from;
                to) {
            to.setTcpNoDelay(true);
            while (true) {
                int length = from.getInputStream().read(buffer);
                while (cut) {
                    Timing.pause(Duration.ofMillis(20));
                }
                if (length < 0 || (replies && !delivers(new String(buffer, 0, length, ISO_8859_1)))) {
                    return;
                }
                Duration late = replies ? Duration.ZERO : lateness.get();
                if (late.isPositive()) {
                    from.close();
                }
                Duration delay = late.plus(roundTrip.dividedBy(2));
                if (delay.isPositive()) {
                    Timing.pause(delay);
                }
                to.getOutputStream().write(buffer, 0, length);
            }
        } catch (IOException broken) {
            // Both ends are closed, as by a reset.
        }
    }

    private boolean delivers(String bytes) {
        Trap set = trap;
        return !bytes.contains(set.reply()) || set.deliver().getAsBoolean();
    }

    @Override
    public void close() throws IOException {
        heal();
        listener.close();
    }
}
