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

    public static Roster read(Sql sql) {
        record Entry(long id, boolean leaving) {}
        List<Entry> all =
                sql.list("SELECT id, leaving FROM replicas ORDER BY id", row -> new Entry(row.number(), row.flag()));
        return new Roster(
                all.stream().map(Entry::id).toList(),
                all.stream().filter(entry -> !entry.leaving()).map(Entry::id).toList());
    }
}
