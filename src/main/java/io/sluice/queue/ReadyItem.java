package io.sluice.queue;

import io.sluice.json.Json;
import io.sluice.store.Row;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * An item whose turn has come, with all that a step must know to claim it, so that one query is enough.
 *
 * @param hasTicket whether it is already waiting for its lock key
 */
public record ReadyItem(
        long id,
        Stage stage,
        long readyAt,
        int attempts,
        int attemptBase,
        boolean repeats,
        int keyBase,
        @Nullable Long keySentAt,
        long retriedAt,
        Json item,
        @Nullable String lockKey,
        KeyOrder.Place place,
        boolean hasTicket)
        implements Keyed.Source {
    /** It takes one flag: whether the batch keeps the items of a key in order. */
    static final String SELECT = """
            SELECT id, ready_at, stage, attempts, attempt_base, repeats, key_base, key_sent_at, retried_at, %s, lock_key,
                   CASE WHEN lock_key IS NOT NULL AND ?flag THEN %s END,
                   CASE WHEN lock_key IS NOT NULL AND ready_at > 0 THEN (SELECT 1 FROM key_waits WHERE item = items.id) END
            FROM items\s""".formatted(ItemValues.VALUE, KeyOrder.FIRST_OTHER);

    /** Pads a row that has only an id and a ready time to the same width. */
    static final String NO_OTHER_COLUMNS = "NULL" + ", NULL".repeat(10);

    static ReadyItem read(Row row) throws SQLException {
        return read(row.number(), row.number(), row);
    }

    /** Reads the columns after the first two. */
    static ReadyItem read(long id, long readyAt, Row row) throws SQLException {
        Stage stage = Stage.of(row.integer());
        int attempts = row.integer();
        int attemptBase = row.integer();
        boolean repeats = row.flag();
        int keyBase = row.integer();
        Long keySentAt = row.numberOrNull();
        long retriedAt = row.number();
        Json item = new Json(row.bytes());
        String lockKey = row.textOrNull();
        return new ReadyItem(
                id,
                stage,
                readyAt,
                attempts,
                attemptBase,
                repeats,
                keyBase,
                keySentAt,
                retriedAt,
                item,
                lockKey,
                KeyOrder.Place.of(id, lockKey == null ? null : row.integerOrNull()),
                lockKey != null && row.integer() == 1);
    }
}
