package io.sluice.store;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/** A write transaction. Only one is open at a time, across all replicas, and only the writer's thread uses it. */
public final class Tx extends Sql {
    private final long now;
    private final long startedNanos = System.nanoTime();
    private final List<Part> parts = new ArrayList<>();
    private final List<Runnable> afterCommit = new ArrayList<>();
    private Map<Class<?>, Object> memory = new HashMap<>();
    private long lastNumber;

    /** A feature's working copy of the rows that this transaction touches. */
    public interface Part {
        /** Writes what changed. Called once, after the last command. */
        void flush();
    }

    Tx(Session session, long now, long lastNumber) {
        super(session);
        this.now = now;
        this.lastNumber = lastNumber;
    }

    /** The store's clock, in microseconds, read once when this transaction opened. */
    public long now() {
        return now;
    }

    /** {@link System#nanoTime()} just after {@link #now()} was read. */
    public long startedNanos() {
        return startedNanos;
    }

    /** A number above all earlier ones. It follows the clock, so it rises even after a restore from a backup. */
    public long nextNumber() {
        lastNumber = Math.max(lastNumber + 1, now);
        return lastNumber;
    }

    /** This transaction's part of that type, made on first use. */
    public <P extends Part> P part(Class<P> type, Function<Tx, P> create) {
        for (Part part : parts) {
            if (type.isInstance(part)) {
                return type.cast(part);
            }
        }
        P part = create.apply(this);
        parts.add(part);
        return part;
    }

    /**
     * An object that lasts from one transaction to the next, for keeping rows in. It is made anew after a rollback and
     * whenever another replica has written, so what it holds is never out of date.
     */
    public <M> M remembered(Class<M> type, Supplier<M> create) {
        return type.cast(memory.computeIfAbsent(type, _ -> create.get()));
    }

    /** Inherits the {@link #remembered} objects, and returns true, if no other replica has committed in between. */
    boolean follow(Tx committed) {
        boolean follows = committed.lastNumber == lastNumber;
        memory = follows ? committed.memory : memory;
        return follows;
    }

    /** Runs a quick action on the writer's thread once the commit is on disk, and before any caller is woken. */
    public void afterCommit(Runnable action) {
        afterCommit.add(action);
    }

    /** Says that this transaction deletes users' data, of which the embedded store's file must then keep no remains. */
    public void noteErasure() {
        update("UPDATE gate SET has_remains = TRUE WHERE NOT has_remains");
    }

    void flush() {
        // By index, since a flush may bring in another part.
        for (int i = 0; i < parts.size(); i++) {
            parts.get(i).flush();
        }
    }

    long lastNumber() {
        return lastNumber;
    }

    List<Runnable> commitActions() {
        return afterCommit;
    }
}
