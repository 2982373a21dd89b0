package io.sluice.function.http.client;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hc.core5.io.Closer;
import org.jspecify.annotations.Nullable;

/**
 * Finds a host's addresses and connects to one that is alive. An address that has failed or was slow is tried last from
 * then on, so a dead one delays only the first connections. Every wait ends on an interrupt.
 */
final class Addresses {
    /** A name look-up ignores interrupts and would pin a virtual thread's carrier, so it gets a platform thread. */
    private static final ExecutorService RESOLVER = Executors.newCachedThreadPool(
            Thread.ofPlatform().name("sluice-resolver").daemon().factory());

    private static final Duration LIFETIME = Duration.ofSeconds(1);

    /** How long an address is tried alone before the next is tried beside it, as RFC 8305 advises. */
    private static final Duration HEAD_START = Duration.ofMillis(250);

    private final String name;
    private final int port;
    private final Callable<InetAddress[]> resolver;
    private final List<InetAddress> failedOldestFirst = new ArrayList<>();
    private @Nullable Future<InetAddress[]> lookUp;
    private long resolvedAt;

    /** @param name what an error calls the host */
    Addresses(String name, int port, Callable<InetAddress[]> resolver) {
        this.name = name;
        this.port = port;
        this.resolver = resolver;
    }

    /** The host's addresses, in a list that the caller may change. */
    List<InetAddress> bestFirst() throws IOException, InterruptedException {
        try {
            return sorted(List.of(currentLookUp().get()));
        } catch (ExecutionException e) {
            throw new UnknownHostException("no address was found for " + name);
        }
    }

    private synchronized Future<InetAddress[]> currentLookUp() {
        long now = System.nanoTime();
        if (lookUp == null || (lookUp.isDone() && now - resolvedAt > LIFETIME.toNanos())) {
            lookUp = RESOLVER.submit(resolver);
            resolvedAt = now;
        }
        return lookUp;
    }

    private synchronized List<InetAddress> sorted(List<InetAddress> addresses) {
        failedOldestFirst.retainAll(addresses);
        List<InetAddress> sorted = new ArrayList<>(addresses);
        sorted.sort(Comparator.comparingInt(failedOldestFirst::indexOf));
        return sorted;
    }

    synchronized void failed(InetAddress address) {
        failedOldestFirst.remove(address);
        failedOldestFirst.add(address);
    }

    /** Returns a blocking channel to whichever of the candidates accepts first. */
    SocketChannel connect(List<InetAddress> candidates) throws IOException {
        if (candidates.size() == 1) {
            return SocketChannel.open(new InetSocketAddress(candidates.getFirst(), port));
        }
        List<SocketChannel> opened = new ArrayList<>();
        try {
            SocketChannel winner = race(candidates, opened);
            candidates.subList(0, opened.indexOf(winner)).forEach(this::failed);
            winner.configureBlocking(true);
            opened.remove(winner);
            return winner;
        } finally {
            opened.forEach(Closer::closeQuietly);
        }
    }

    /** Adds a channel to {@code opened} for each candidate that it tries, and returns the first that connects. */
    private SocketChannel race(List<InetAddress> candidates, List<SocketChannel> opened) throws IOException {
        try (Selector selector = Selector.open()) {
            while (!Thread.currentThread().isInterrupted()) {
                boolean more = opened.size() < candidates.size();
                if (more) {
                    SocketChannel channel = SocketChannel.open();
                    opened.add(channel);
                    channel.configureBlocking(false).register(selector, SelectionKey.OP_CONNECT);
                }
                try {
                    if (more
                            && opened.getLast()
                                    .connect(new InetSocketAddress(candidates.get(opened.size() - 1), port))) {
                        return opened.getLast();
                    }
                    selector.selectedKeys().clear();
                    selector.select(HEAD_START.toMillis());
                    for (SelectionKey key : selector.selectedKeys()) {
                        if (key.channel() instanceof SocketChannel channel && channel.finishConnect()) {
                            return channel;
                        }
                    }
                } catch (IOException | UnsupportedAddressTypeException e) {
                    // Only a channel whose connection is pending can still win.
                    if (opened.size() == candidates.size()
                            && opened.stream().noneMatch(SocketChannel::isConnectionPending)) {
                        throw e;
                    }
                }
            }
        }
        throw new InterruptedIOException();
    }
}
