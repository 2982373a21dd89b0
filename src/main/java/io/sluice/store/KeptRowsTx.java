package io.sluice.store;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One transaction's use of the {@link KeptRows} in memory. It notes what the transaction took for granted before it
 * passed the gate, for the {@link Gate} to check, and what it changed, for the other replicas to learn.
 */
public final class KeptRowsTx {
    /** The names whose rows no other replica may have changed since this one last passed the gate. */
    final List<String> assumedUnchanged = new ArrayList<>();

    /** The queries that must find nothing, each with its parameters. */
    final Map<Bulk, List<Bulk.Values>> assumedEmpty = new HashMap<>();

    final List<String> changedNames = new ArrayList<>();

    private final Memory memory;
    private final Map<String, KeptRows> toKeep = new HashMap<>();
    private boolean beforeTheGate;

    KeptRowsTx(Memory memory, boolean beforeTheGate) {
        this.memory = memory;
        this.beforeTheGate = beforeTheGate;
    }

    /**
     * Keeps that name's rows in memory, as they are once this transaction has committed. Every transaction that changes
     * them must call this, since that is how other replicas learn that their copies are out of date.
     */
    public void keep(String name, KeptRows rows, boolean changed) {
        toKeep.put(name, rows);
        if (changed) {
            changedNames.add(name);
        }
    }

    /** The rows that were {@linkplain #keep kept}, or null if they must be read. */
    public @Nullable KeptRows current(String name) {
        KeptRows rows = memory.current(name);
        if (rows != null && beforeTheGate) {
            assumedUnchanged.add(name);
        }
        return rows;
    }

    /** The rows that were last kept, however far out of date. */
    public @Nullable KeptRows last(String name) {
        return memory.last(name);
    }

    /**
     * Guesses that the query finds none of that name's rows, which saves a round trip. If the guess is wrong, the
     * transaction starts over. Returns false if it is too late to guess.
     */
    public boolean guessNone(String name, Bulk query, Supplier<Bulk.Values> values) {
        if (beforeTheGate) {
            assumedUnchanged.add(name);
            assumedEmpty.computeIfAbsent(query, _ -> new ArrayList<>()).add(values.get());
        }
        return beforeTheGate;
    }

    void passedTheGate() {
        beforeTheGate = false;
    }

    void committed() {
        toKeep.forEach(memory::keep);
    }
}
