package io.sluice.store;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** A write transaction. Only one is open at a time, across all replicas, and only the writer's thread uses it. */
public final class Tx extends Sql {
    private final long now;
    private final long startedNanos = System.nanoTime();
    private final List<Part> parts = new ArrayList<>();
    private final List<Runnable> afterCommit = new ArrayList<>();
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

    /** The store's clock when this transaction got its turn, in microseconds. */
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

    /** Runs a quick action on the writer's thread once the commit is on disk, and before any caller is woken. */
    public void afterCommit(Runnable action) {
        afterCommit.add(action);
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
