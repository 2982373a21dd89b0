package io.sluice.pool;

import io.sluice.function.Json;
import io.sluice.store.Bulk;
import io.sluice.store.Row;
import io.sluice.store.Sql;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads and writes {@link BatchRow}s. */
final class BatchTable {
    /** The columns that change, in the order of {@link #progress}. */
    private static final String PROGRESS = """
            presence, idempotency_key, state, concurrency, priority, paused_reason, cancel,
            queued, doubted, running, succeeded, failed, unknown, cancelled,
            largest_item, next_position, due_at, lane, turn, wake_at, deadline, slots, failures, streak, last_error,
            queued_at, started_at, finished_at, kept_from, passed_from_end""";

    private static final String PROGRESS_TYPES = """
            ?text, ?text, ?text, ?number, ?number, ?text, ?text,
            ?number, ?number, ?number, ?number, ?number, ?number, ?number,
            ?number, ?number, ?number, ?text, ?number, ?number, ?number, ?number, ?number, ?number, ?text,
            ?number, ?number, ?number, ?number, ?number""";

    private static final String SPEC = """
            number, salt, pool, name, total, max_attempts, ordered, pause_after_failures, created_at, start_at,
            callback_url, fingerprint""";

    private static final String SELECT = "SELECT " + SPEC + ", function, " + PROGRESS + " FROM batches ";
    private static final Bulk BY_NUMBER = new Bulk(SELECT + "WHERE number = ?number");
    private static final Bulk TO_SHOW =
            new Bulk("SELECT " + SPEC + ", NULL, " + PROGRESS + " FROM batches WHERE number = ?number");
    private static final Bulk NUMBERED = new Bulk("UPDATE batch_numbers SET last_number = ?number WHERE TRUE");
    private static final Bulk BY_KEY = new Bulk(SELECT + "WHERE idempotency_key = ?text");
    private static final Bulk FRONT_OF_LANE =
            new Bulk(SELECT + "WHERE pool = ?text AND lane = ?text ORDER BY priority DESC, turn LIMIT ?number");
    private static final Bulk UPDATE =
            new Bulk("UPDATE batches SET (" + PROGRESS + ") = (" + PROGRESS_TYPES + ") WHERE number = ?number");
    private static final Bulk INSERT = new Bulk("""
            INSERT INTO batches (%s, %s, function, csv_columns)
            VALUES (%s, ?number, ?number, ?text, ?text, ?number, ?number, ?flag, ?number, ?number, ?number, ?text,
                    ?text, ?bytes, ?bytes)""".formatted(PROGRESS, SPEC, PROGRESS_TYPES));

    private BatchTable() {}

    static List<BatchRow> numbered(Sql sql, Collection<Long> numbers) {
        return sql.listEach(BY_NUMBER, numbers, Bulk::params, BatchTable::read);
    }

    /** Without their functions, which can be large. */
    static List<BatchRow> toShow(Sql sql, Collection<Long> numbers) {
        return sql.listEach(TO_SHOW, numbers, Bulk::params, BatchTable::read);
    }

    static BatchRow require(Sql sql, BatchId id) {
        List<BatchRow> found = toShow(sql, List.of(id.number()));
        return BatchRow.require(found.isEmpty() ? null : found.getFirst(), id);
    }

    static List<BatchRow> withKeys(Sql sql, Collection<String> idempotencyKeys) {
        return sql.listEach(BY_KEY, idempotencyKeys, Bulk::params, BatchTable::read);
    }

    static List<BatchRow> frontOfLanes(Sql sql, String pool, Collection<String> lanes, int limit) {
        return sql.listEach(FRONT_OF_LANE, lanes, lane -> Bulk.params(pool, lane, limit), BatchTable::read);
    }

    static List<BatchRow> firstToWake(Sql sql, String pool, int limit) {
        return sql.list(
                SELECT + "WHERE pool = ? AND wake_at IS NOT NULL ORDER BY wake_at LIMIT ?",
                BatchTable::read,
                pool,
                limit);
    }

    static List<BatchRow> withClaims(Sql sql, String pool) {
        return sql.list(SELECT + "WHERE pool = ? AND running > 0 ORDER BY number + 0", BatchTable::read, pool);
    }

    static List<BatchRow> inState(Sql sql, String pool, BatchState state, int limit) {
        return sql.list(
                SELECT + "WHERE pool = ? AND state = ? ORDER BY number + 0 LIMIT ?",
                BatchTable::read,
                pool,
                state.name(),
                limit);
    }

    static List<BatchRow> hidden(Sql sql, int limit) {
        return sql.list(SELECT + "WHERE state IS NULL ORDER BY number LIMIT ?", BatchTable::read, limit);
    }

    static List<BatchRow> keptSince(Sql sql, long before, int limit) {
        return sql.list(SELECT + "WHERE kept_from <= ? ORDER BY kept_from LIMIT ?", BatchTable::read, before, limit);
    }

    static long lastNumber(Sql sql) {
        return sql.list("SELECT last_number FROM batch_numbers", Row::number).getFirst();
    }

    static void writeLastNumber(Sql sql, long number) {
        sql.updateEach(NUMBERED, List.of(number), Bulk::params);
    }

    static void insert(Sql sql, Map<BatchRow, @Nullable Json> batchesWithColumns) {
        sql.updateEach(INSERT, batchesWithColumns.keySet(), batch -> {
            BatchRow.Spec spec = batch.spec;
            return progress(batch)
                    .and(
                            spec.id().number(),
                            spec.id().salt(),
                            spec.pool(),
                            spec.name(),
                            spec.total(),
                            spec.maxAttempts(),
                            spec.ordered(),
                            spec.pauseAfterFailures(),
                            spec.createdAt(),
                            spec.startAt(),
                            spec.callbackUrl(),
                            spec.fingerprint(),
                            Columns.bytes(spec.function()),
                            Columns.bytes(batchesWithColumns.get(batch)));
        });
    }

    static void update(Sql sql, Collection<BatchRow> batches) {
        sql.updateEach(UPDATE, batches, batch -> progress(batch).and(batch.number()));
    }

    private static Bulk.Values progress(BatchRow batch) {
        return Bulk.params(
                batch.presence.name(),
                batch.idempotencyKey,
                Columns.name(batch.state()),
                batch.concurrency,
                batch.priority,
                batch.pausedReason,
                Columns.name(batch.cancel),
                batch.count(Stage.QUEUED),
                batch.count(Stage.DOUBTED),
                batch.count(Stage.RUNNING),
                batch.count(Stage.SUCCEEDED),
                batch.count(Stage.FAILED),
                batch.count(Stage.UNKNOWN),
                batch.count(Stage.CANCELLED),
                batch.largestItem,
                batch.nextPosition,
                Times.orNull(batch.dueAt),
                batch.lane,
                batch.turn,
                Times.orNull(batch.wakeAt),
                Times.orNull(batch.deadline),
                batch.slots,
                batch.failures,
                batch.streak,
                batch.lastError,
                batch.queuedAt,
                batch.startedAt,
                batch.finishedAt,
                batch.keptFrom,
                batch.passedFromEnd);
    }

    private static BatchRow read(Row row) throws SQLException {
        BatchRow batch = new BatchRow(new BatchRow.Spec(
                new BatchId(row.number(), row.number()),
                row.text(),
                row.textOrNull(),
                row.integer(),
                row.integer(),
                row.flag(),
                row.integerOrNull(),
                row.number(),
                row.numberOrNull(),
                row.textOrNull(),
                row.textOrNull(),
                Columns.json(row.bytesOrNull())));
        batch.presence = BatchRow.Presence.valueOf(row.text());
        batch.idempotencyKey = row.textOrNull();
        row.skip(); // The state is stored only to be indexed.
        batch.concurrency = row.integerOrNull();
        batch.priority = row.integer();
        batch.pausedReason = row.textOrNull();
        batch.cancel = Columns.parse(row.textOrNull(), BatchRow.Cancel::valueOf);
        for (Stage stage : Stage.ALL) {
            batch.stages[stage.code] = row.integer();
        }
        batch.largestItem = row.integer();
        batch.nextPosition = row.integer();
        batch.dueAt = Times.orNever(row.numberOrNull());
        batch.lane = row.textOrNull();
        batch.turn = row.number();
        batch.wakeAt = Times.orNever(row.numberOrNull());
        batch.deadline = Times.orNever(row.numberOrNull());
        batch.slots = row.integer();
        batch.failures = row.integer();
        batch.streak = row.integer();
        batch.lastError = row.textOrNull();
        batch.queuedAt = row.number();
        batch.startedAt = row.numberOrNull();
        batch.finishedAt = row.numberOrNull();
        batch.keptFrom = row.numberOrNull();
        batch.passedFromEnd = row.integer();
        return batch;
    }
}
