package io.sluice.store;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * A write transaction, which only the writer's thread uses. Its outcome is as if only one were open at a time, across
 * all replicas, even if it takes a {@link Shortcut}.
 */
public final class Tx extends Sql {
    /** Tells this transaction's commit from all others. */
    final long token = ThreadLocalRandom.current().nextLong();

    /** The number of the last commit that was known when this one began. */
    final long follows;

    private final Memory memory;
    private final Plan plan;
    private final long now;
    private final long startedNanos;
    private final List<Part> parts = new ArrayList<>();
    private final List<Runnable> afterCommit = new ArrayList<>();
    private final KeptRowsTx kept;
    private final boolean beganEarly;
    private long firstGiven;
    private long lastGiven;
    private boolean usesRemembered;
    private boolean broad;

    /** A feature's working copy of the rows that this transaction touches. */
    public interface Part {
        /** Writes what changed. Called once, after the last command. */
        void flush();
    }

    /** The numbers that a transaction has handed out, and that no other may hand out too. */
    record Given(long first, long last) {
        static final Given NONE = new Given(0, 0);
    }

    Tx(Session session, Memory memory, Plan plan, long now, long startedNanos) {
        super(session);
        this.memory = memory;
        this.plan = plan;
        this.now = now;
        this.startedNanos = startedNanos;
        follows = memory.lastNumber;
        broad = plan.broad();
        beganEarly = plan.takes(Shortcut.DECIDE_EARLY);
        kept = new KeptRowsTx(memory, beganEarly);
    }

    /** The store's clock, in microseconds, at one moment after the commands were queued and before their commit. */
    public long now() {
        return now;
    }

    /** {@link System#nanoTime()} just after the moment of {@link #now()}. */
    public long startedNanos() {
        return startedNanos;
    }

    /**
     * A new number, above all that earlier commits gave to the rows that this transaction has used. It follows the clock,
     * so it rises even after a restore from a backup. It is unique in the store, unless the gate is shared.
     */
    public long nextNumber() {
        lastGiven = Math.max(lastNumber() + 1, now);
        firstGiven = firstGiven == 0 ? lastGiven : firstGiven;
        return lastGiven;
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
     * An object that lasts from one transaction to the next, for rows that are changed in place. It is made anew after
     * a rollback, and after any commit of another replica that may have changed such rows: one with a command that allows
     * no {@link Shortcut}, or one that called {@link #noteOthersRows}.
     */
    public <M> M remembered(Class<M> type, Supplier<M> create) {
        usesRemembered = true;
        return type.cast(memory.remembered.computeIfAbsent(type, _ -> create.get()));
    }

    /** Comes before the use of rows that another replica may have {@link #remembered}. */
    public void noteOthersRows() {
        requireGateAlone();
        broad = true;
    }

    /** Comes before the use of rows that another replica may be changing while the gate is shared. */
    public void requireGateAlone() {
        if (plan.takes(Shortcut.SHARE_GATE)) {
            throw new StartOver(Shortcut.SHARE_GATE);
        }
    }

    /** For a rule that needs {@link #now} to have been read inside the gate, rather than predicted. */
    public void requireClockAtTheGate() {
        if (beganEarly) {
            throw new StartOver(Shortcut.DECIDE_EARLY);
        }
    }

    /** Rows that are kept from one transaction to the next by name, as a lock's are, and never changed in place. */
    public KeptRowsTx kept() {
        return kept;
    }

    /** Runs a quick action on the writer's thread once the commit is on disk, and before any caller is woken. */
    public void afterCommit(Runnable action) {
        afterCommit.add(action);
    }

    /** Says that this transaction deletes users' data, of which the embedded store's file must then keep no remains. */
    public void noteErasure() {
        update("UPDATE gate SET has_remains = TRUE WHERE NOT has_remains");
    }

    boolean beganEarly() {
        return beganEarly;
    }

    void flush() {
        // By index, since a flush may bring in another part.
        for (int i = 0; i < parts.size(); i++) {
            parts.get(i).flush();
        }
    }

    void committed(long number) {
        memory.lastNumber = number;
        kept.committed();
    }

    void rolledBack() {
        if (usesRemembered) {
            memory.remembered.clear();
        }
    }

    long lastNumber() {
        return Math.max(lastGiven, memory.lastNumber);
    }

    Given given() {
        return plan.takes(Shortcut.SHARE_GATE) ? Given.NONE : new Given(firstGiven, lastGiven);
    }

    boolean usesRemembered() {
        return usesRemembered;
    }

    boolean isBroad() {
        return broad;
    }

    List<Runnable> commitActions() {
        return afterCommit;
    }
}
