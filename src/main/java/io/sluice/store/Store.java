package io.sluice.store;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * The durable state. A write returns once it is on disk. Every method throws {@link StoreUnavailableException} when the
 * store does not answer in time.
 */
@Component
public final class Store implements AutoCloseable {
    private final Engine engine;
    private final Writer writer;
    private final Lock oneSliceAtATime = new ReentrantLock(true);
    private long sliceFailedAt = System.nanoTime();

    Store(Engine engine, MeterRegistry meters) {
        this.engine = engine;
        Duration[] buckets = LongStream.of(250, 500, 1_000, 2_500, 5_000, 10_000, 25_000, 100_000, 500_000, 2_500_000)
                .mapToObj(Micros::toDuration)
                .toArray(Duration[]::new);
        writer = new Writer(
                engine,
                Timer.builder("sluice.commit.duration")
                        .description("Time to commit one group of writes, waiting for other replicas included")
                        .serviceLevelObjectives(buckets)
                        .register(meters));
    }

    public <T extends @Nullable Object> T write(Command<T> command) {
        writer.noteDemand();
        return writeAndWait(command);
    }

    /**
     * For background work, which lets the writes of requests go first. The future completes on the writer's thread,
     * so what follows it must be quick.
     */
    public <T extends @Nullable Object> CompletableFuture<T> writeInBackground(Command<T> command) {
        return writer.submit(command, true);
    }

    /** For a few milliseconds' worth of some long work. Slices go one at a time, so that other writes stay quick. */
    public <T extends @Nullable Object> T writeSlice(Command<T> command) {
        long asked = System.nanoTime();
        oneSliceAtATime.lock();
        try {
            // If a slice failed while this one was queued, fail at once, or each in the queue would time out in full.
            if (sliceFailedAt - asked > 0) {
                throw new StoreUnavailableException("The store could not be written.");
            }
            try {
                return writeAndWait(command);
            } catch (StoreUnavailableException e) {
                sliceFailedAt = System.nanoTime();
                throw e;
            }
        } finally {
            oneSliceAtATime.unlock();
        }
    }

    /** Whether other writes have come lately, which a long slice would hold up. */
    public boolean isInDemand() {
        return writer.isInDemand();
    }

    /** Reads committed rows. Keep it short. Two statements may see different commits. */
    public <T extends @Nullable Object> T read(Function<Sql, T> query) {
        try {
            return engine.read(query);
        } catch (SqlFailure e) {
            throw translate(e.reason);
        } catch (SQLException e) {
            throw translate(e);
        }
    }

    /** The store's clock in microseconds, good for timers and answers. Rules use {@link Tx#now()}. */
    public long now() {
        return engine.now();
    }

    /** Whether other processes may be using this store too. */
    public boolean isShared() {
        return engine instanceof Postgres;
    }

    boolean hasFailedSinceLastAsked() {
        return writer.hasFailedSinceLastAsked();
    }

    private RuntimeException translate(SQLException e) {
        return engine.isOutage(e) ? new StoreUnavailableException("The store could not be read.") : new SqlFailure(e);
    }

    private <T extends @Nullable Object> T writeAndWait(Command<T> command) {
        try {
            return writer.submit(command, false).join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException thrown ? thrown : e;
        }
    }

    @Override
    public void close() {
        writer.close();
    }
}
