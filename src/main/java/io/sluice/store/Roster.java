package io.sluice.store;

import java.util.List;

/**
 * The replicas, oldest first.
 *
 * @param alive those not yet taken for dead
 * @param serving those of them that are not shutting down
 */
public record Roster(List<Long> alive, List<Long> serving) {
    /** A bean that is told, inside the transaction, when a replica joins, begins to leave, has left or is evicted. */
    public interface Listener {
        void rosterChanged(Tx tx, Roster roster);
    }

    public static Roster read(Tx tx) {
        return new Roster(
                tx.list("SELECT id FROM replicas ORDER BY id", Row::number),
                tx.list("SELECT id FROM replicas WHERE NOT leaving ORDER BY id", Row::number));
    }
}
