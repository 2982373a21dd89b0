package io.sluice.batch.callback;

import static io.sluice.store.Bulk.params;

import io.sluice.json.Json;
import io.sluice.store.Bulk;
import io.sluice.store.ClockSetBack;
import io.sluice.store.Micros;
import io.sluice.store.Row;
import io.sluice.store.Sql;
import io.sluice.store.Tx;
import java.time.Duration;
import java.util.List;
import org.springframework.stereotype.Component;

/** The callbacks and notifications that are still owed, as the store keeps them. */
@Component
final class Outbox implements ClockSetBack.Deadlines {
    /** Stands for the origin of {@code sluice.notify-url}, which is a secret and so is never stored. */
    static final String HOOK = "sluice.notify-url";

    /** Steps from one origin to the next in the index, so the cost does not grow with a dead receiver's backlog. */
    private static final String RECEIVERS = """
            WITH RECURSIVE origins(origin) AS (
                SELECT min(origin) FROM callbacks
                UNION ALL
                SELECT (SELECT min(origin) FROM callbacks WHERE origin > origins.origin)
                FROM origins WHERE origins.origin IS NOT NULL)
            SELECT origin, (SELECT min(due_at) FROM callbacks WHERE origin = origins.origin)
            FROM origins WHERE origin IS NOT NULL""";

    private static final String CLAIM = """
            UPDATE callbacks SET attempts = attempts + 1, due_at = ?
            WHERE id IN (SELECT id FROM callbacks WHERE origin = ? AND due_at <= ? ORDER BY due_at LIMIT ?)
            RETURNING id, url, batch, body, attempts, created_at""";

    /** As bulk statements, these wait for the commit, and so cost no round trip to PostgreSQL. */
    private static final Bulk ADD =
            new Bulk("INSERT INTO callbacks VALUES (?number, ?text, ?text, ?text, ?bytes, 0, ?number, ?number)");

    private static final Bulk REMOVE = new Bulk("DELETE FROM callbacks WHERE id = ?number");

    /** @param subject the id of a callback's batch, or the topic of a notification */
    record Callback(long id, String url, String subject, Json body, int attempt, long createdAt) {}

    /** An origin that is owed callbacks, and when the first is due. */
    record Receiver(String origin, long dueAt) {}

    @Override
    public void moveBack(Tx tx, long micros) {
        tx.update("UPDATE callbacks SET due_at = due_at - ?", micros);
    }

    static void add(Tx tx, String origin, String url, String subject, byte[] body) {
        // The id must be unique across pools.
        tx.requireGateAlone();
        Bulk.Values row = params(tx.nextNumber(), origin, url, subject, body, tx.now(), tx.now());
        tx.updateEach(ADD, List.of(row), values -> values);
    }

    static boolean owes(Sql sql, String origin, String subject, long addedBefore) {
        String query = "SELECT id FROM callbacks WHERE origin = ? AND batch = ? AND created_at < ? LIMIT 1";
        return sql.first(query, Row::number, origin, subject, addedBefore) != null;
    }

    static List<Receiver> receivers(Sql sql) {
        return sql.list(RECEIVERS, row -> new Receiver(row.text(), row.number()));
    }

    /** Claims callbacks that are due. They fall due again after {@code claimFor}, in case this replica dies. */
    static List<Callback> claim(Tx tx, String origin, int most, Duration claimFor) {
        return tx.list(
                CLAIM,
                row -> new Callback(
                        row.number(), row.text(), row.text(), new Json(row.bytes()), row.integer(), row.number()),
                tx.now() + Micros.of(claimFor),
                origin,
                tx.now(),
                most);
    }

    static void remove(Tx tx, Callback callback) {
        tx.updateEach(REMOVE, List.of(callback.id()), Bulk::params);
    }

    static void postpone(Tx tx, Callback callback, long dueAt) {
        tx.update(
                "UPDATE callbacks SET due_at = ? WHERE id = ? AND attempts = ?",
                dueAt,
                callback.id(),
                callback.attempt());
    }
}
