package io.sluice.lock;

import static io.sluice.lock.TestLock.eventually;
import static io.sluice.lock.TestLock.newLease;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Answer;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Clients that add one to two counters under a lock, some of them stalling past their TTL between read and write. One
 * counter checks the fence as the manual says, and the other does not.
 */
final class FencedRegister implements AutoCloseable {
    private static final int CLIENTS = 8;
    private static final int STALL_EVERY = 10;

    private final TestLock lock;
    private final List<CompletableFuture<Void>> clients;
    private final Set<Long> fences = new HashSet<>();
    private volatile boolean stopping;
    private long highestFence;
    private int plain;
    private int fenced;
    private int writes;
    private int acceptedWrites;
    private boolean stalling;

    private record Read(int plain, int fenced, int acceptedWrites, boolean stall) {}

    FencedRegister(TestLock lock) {
        this.lock = lock;
        clients = IntStream.range(0, CLIENTS)
                .mapToObj(_ -> lock.api().<Void>async(_ -> {
                    while (!stopping) {
                        addOne();
                    }
                    return null;
                }))
                .toList();
    }

    private void addOne() {
        String lease = newLease();
        Answer grant = untilAnswered(() -> lock.acquire("{'ttl': '100ms', 'wait': '1m', 'lease': '%s'}", lease));
        long fence = grant.expect(201).number("/fence");
        Read read = read(fence);
        if (read.stall()) {
            eventually(() -> stopping || acceptedWrites() > read.acceptedWrites());
        }
        write(fence, read);
        untilAnswered(() -> lock.release(grant));
    }

    private synchronized Read read(long fence) {
        assertThat(fences.add(fence)).as("fence %d is new", fence).isTrue();
        highestFence = Math.max(highestFence, fence);
        boolean stall = !stalling && fences.size() % STALL_EVERY == 0;
        stalling |= stall;
        return new Read(plain, fenced, acceptedWrites, stall);
    }

    private synchronized void write(long fence, Read read) {
        stalling &= !read.stall();
        plain = read.plain() + 1;
        writes++;
        if (fence == highestFence) {
            fenced = read.fenced() + 1;
            acceptedWrites++;
        }
    }

    private Answer untilAnswered(Supplier<Answer> request) {
        long deadline = System.nanoTime() + Duration.ofMinutes(3).toNanos();
        while (System.nanoTime() < deadline) {
            try {
                Answer answer = request.get();
                if (answer.status() != 503) {
                    return answer;
                }
            } catch (UncheckedIOException serverDown) {
                LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
            }
        }
        throw new AssertionError("Sluice did not come back");
    }

    /** Returns when several stalls' worth of updates have been accepted. */
    void awaitMoreHistory() {
        int goal = acceptedWrites() + 4 * STALL_EVERY;
        eventually(() -> acceptedWrites() >= goal);
    }

    private synchronized int acceptedWrites() {
        return acceptedWrites;
    }

    synchronized int lostWithoutFence() {
        return writes - plain;
    }

    synchronized int lostWithFence() {
        return acceptedWrites - fenced;
    }

    @Override
    public void close() {
        stopping = true;
        clients.forEach(CompletableFuture::join);
    }
}
