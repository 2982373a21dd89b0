package io.sluice.bench;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** A backend that takes its time, and measures how busy it is kept. A call is open from its arrival to its answer. */
final class MeteredBackend implements Link.Listener, AutoCloseable {
    static final int CALL_MILLIS = 20;

    private static final ScheduledExecutorService TIMER = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().daemon().factory());

    private final ServerSocketChannel server = Unchecked.get(
            () -> ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 10_000));
    private final List<Reading> arrivals = new ArrayList<>();
    private Reading latest = new Reading(0, 0);
    private Behaviour behaviour;
    private int open;
    private int peak;

    interface Behaviour {
        /** Completes with the status, when the answer is due. {@code atOnce} includes this call. */
        CompletableFuture<Integer> answer(int atOnce);
    }

    /** A moment, and the time that calls had spent open until then, added up. */
    private record Reading(long nanos, long openNanos) {}

    MeteredBackend(Behaviour behaviour) {
        this.behaviour = behaviour;
        Thread.ofPlatform().daemon().start(this::accept);
    }

    static CompletableFuture<Integer> slowly(int status) {
        return after(CALL_MILLIS, status);
    }

    static CompletableFuture<Integer> after(int millis, int status) {
        CompletableFuture<Integer> answer = new CompletableFuture<>();
        var _ = TIMER.schedule(() -> answer.complete(status), millis, TimeUnit.MILLISECONDS);
        return answer;
    }

    /** How many slow calls fill those slots for that long. */
    static int callsToFill(int slots, Duration time) {
        return (int) (slots * time.toMillis() / CALL_MILLIS);
    }

    String url() {
        return "http://127.0.0.1:" + server.socket().getLocalPort() + "/";
    }

    /** Forgets the calls so far. */
    synchronized void restart(Behaviour next) {
        behaviour = next;
        arrivals.clear();
        peak = 0;
    }

    synchronized int calls() {
        return arrivals.size();
    }

    synchronized int peak() {
        return peak;
    }

    /** From the first arrival to that of the given call. After it there is no longer work for every slot. */
    synchronized double percentBusy(int slots, int untilCall) {
        Reading first = arrivals.getFirst();
        Reading last = arrivals.get(untilCall - 1);
        return 100.0 * (last.openNanos - first.openNanos) / slots / (last.nanos - first.nanos);
    }

    @Override
    public synchronized void onMessage(Link link, Message request) {
        count(1);
        arrivals.add(latest);
        peak = Math.max(peak, open);
        var _ = behaviour.answer(open).thenAccept(status -> {
            count(-1);
            link.write("HTTP/1.1 " + status + " \r\nContent-Length: 2\r\n\r\n{}");
        });
    }

    private synchronized void count(int change) {
        long now = System.nanoTime();
        latest = new Reading(now, latest.openNanos + open * (now - latest.nanos));
        open += change;
    }

    private void accept() {
        List<Link> links = new ArrayList<>();
        try {
            while (true) {
                links.add(new Link(server.accept(), this));
            }
        } catch (IOException closed) {
            links.forEach(Link::close);
        }
    }

    @Override
    public void close() {
        Unchecked.run(server::close);
    }
}
