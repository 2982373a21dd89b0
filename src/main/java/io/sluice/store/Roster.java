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
        record ReplicaRow(long id, boolean leaving) {}
        List<ReplicaRow> all = sql.list(
                "SELECT id, leaving FROM replicas ORDER BY id", row -> new ReplicaRow(row.number(), row.flag()));
        return new Roster(
                all.stream().map(ReplicaRow::id).toList(),
                all.stream()
                        .filter(entry -> !entry.leaving())
                        .map(ReplicaRow::id)
                        .toList());
    }
}
