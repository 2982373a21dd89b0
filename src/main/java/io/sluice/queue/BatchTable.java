package io.sluice.queue;

import static io.sluice.queue.Moment.NEVER;
import static io.sluice.queue.Moment.orNull;
import static io.sluice.queue.Nullables.name;
import static io.sluice.queue.Nullables.parse;

import io.sluice.common.EnumNames;
import io.sluice.json.Json;
import io.sluice.queue.BatchRow.Cancel;
import io.sluice.queue.BatchRow.Presence;
import io.sluice.store.Bulk;
import io.sluice.store.Columns;
import io.sluice.store.Row;
import io.sluice.store.Sql;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads and writes {@link BatchRow}s. */
public final class BatchTable {
    /** The columns that change. The state is stored only so that it can be indexed. */
    private static final Columns<BatchRow> PROGRESS = withStageCounts(new Columns<BatchRow>()
            .add("presence ?text", b -> b.presence.name(), (b, row) -> b.presence = Presence.valueOf(row.text()))
            .add("state ?text", b -> name(b.state()), (_, row) -> row.skip())
            .add("cancel ?text", b -> name(b.cancel), (b, row) -> b.cancel = parse(row.textOrNull(), Cancel::valueOf))
            .add("cancelled_at ?number", b -> orNull(b.cancelledAt), (b, row) -> b.cancelledAt = row.numberOr(NEVER))
            .add("cancelled_by ?text", b -> b.cancelledBy, (b, row) -> b.cancelledBy = row.textOrNull())
            .add("idempotency_key ?text", b -> b.idempotencyKey, (b, row) -> b.idempotencyKey = row.textOrNull())
            .add("concurrency ?number", b -> b.concurrency, (b, row) -> b.concurrency = row.integerOrNull())
            .add("priority ?number", b -> b.priority, (b, row) -> b.priority = row.integer())
            .add("paused_reason ?text", b -> b.pausedReason, (b, row) -> b.pausedReason = row.textOrNull())
            .add("awaits_recovery ?flag", b -> b.awaitsRecovery, (b, row) -> b.awaitsRecovery = row.flag())
            .add("largest_item ?number", b -> b.largestItem, (b, row) -> b.largestItem = row.integer())
            .add("next_position ?number", b -> b.nextPosition, (b, row) -> b.nextPosition = row.integer())
            .add("passed_from_end ?number", b -> b.passedFromEnd, (b, row) -> b.passedFromEnd = row.integer())
            .add("swept_to ?number", b -> b.sweptTo, (b, row) -> b.sweptTo = row.integer())
            .add("lane ?text", b -> b.lane, (b, row) -> b.lane = row.textOrNull())
            .add("turn ?number", b -> b.turn, (b, row) -> b.turn = row.number())
            .add("slots ?number", b -> b.capAtLastClaim, (b, row) -> b.capAtLastClaim = row.integer())
            .add("failures ?number", b -> b.failuresSinceResume, (b, row) -> b.failuresSinceResume = row.integer())
            .add("streak ?number", b -> b.unknownOr401InARow, (b, row) -> b.unknownOr401InARow = row.integer())
            .add("last_error ?text", b -> b.lastError, (b, row) -> b.lastError = row.textOrNull())
            .add("revision ?number", b -> b.revision, (b, row) -> b.revision = row.number())
            .add("queued_at ?number", b -> b.queuedAt, (b, row) -> b.queuedAt = row.number())
            .add("due_at ?number", b -> orNull(b.dueAt), (b, row) -> b.dueAt = row.numberOr(NEVER))
            .add("wake_at ?number", b -> orNull(b.wakeAt), (b, row) -> b.wakeAt = row.numberOr(NEVER))
            .add("expires_at ?number", b -> orNull(b.expiresAt), (b, row) -> b.expiresAt = row.numberOr(NEVER))
            .add("expiry_due ?number", b -> orNull(b.expiryDue), (b, row) -> b.expiryDue = row.numberOr(NEVER))
            .add(
                    "block_deadline ?number",
                    b -> orNull(b.blockDeadline),
                    (b, row) -> b.blockDeadline = row.numberOr(NEVER))
            .add(
                    "upload_deadline ?number",
                    b -> orNull(b.uploadDeadline),
                    (b, row) -> b.uploadDeadline = row.numberOr(NEVER))
            .add("started_at ?number", b -> orNull(b.startedAt), (b, row) -> b.startedAt = row.numberOr(NEVER))
            .add("finished_at ?number", b -> orNull(b.finishedAt), (b, row) -> b.finishedAt = row.numberOr(NEVER))
            .add("kept_from ?number", b -> orNull(b.keptFrom), (b, row) -> b.keptFrom = row.numberOr(NEVER)));

    private static final String SPEC = """
            number, salt, pool, name, total, max_attempts, ordered, lock_holders, pause_after_failures, created_at,
            start_at, callback_url, fingerprint, skipped, created_by, traceparent""";

    private static final String SELECT = "SELECT " + SPEC + ", function, " + PROGRESS.names() + " FROM batches ";
    private static final Bulk BY_NUMBER = Bulk.byNumber(SPEC + ", function, " + PROGRESS.names(), "batches", "number");
    private static final Bulk TO_SHOW = Bulk.byNumber(SPEC + ", NULL, " + PROGRESS.names(), "batches", "number");
    private static final Bulk NUMBERED = new Bulk("UPDATE batch_numbers SET last_number = ?number WHERE TRUE");
    private static final Bulk BY_KEY = new Bulk(SELECT + "WHERE idempotency_key = ?text");
    private static final Bulk FRONT_OF_LANE =
            new Bulk(SELECT + "WHERE pool = ?text AND lane = ?text ORDER BY priority DESC, turn LIMIT ?number");
    private static final String FIRST_TO_WAKE =
            SELECT + "WHERE pool = ? AND wake_at IS NOT NULL ORDER BY wake_at LIMIT ?";
    private static final String FIRST_TO_WAKE_OR_EXPIRE = """
            SELECT * FROM (%s) waking
            UNION ALL
            SELECT * FROM (%s WHERE pool = ? AND expiry_due IS NOT NULL ORDER BY expiry_due LIMIT ?) expiring""".formatted(FIRST_TO_WAKE, SELECT);
    private static final Bulk UPDATE = new Bulk(
            "UPDATE batches SET (" + PROGRESS.names() + ") = (" + PROGRESS.parameters() + ") WHERE number = ?number");
    private static final Bulk INSERT = new Bulk("""
            INSERT INTO batches (%s, %s, function, csv_columns)
            VALUES (%s, ?number, ?number, ?text, ?text, ?number, ?number, ?flag, ?number, ?number, ?number, ?number,
                    ?text, ?text, ?bytes, ?text, ?text, ?bytes, ?bytes)""".formatted(PROGRESS.names(), SPEC, PROGRESS.parameters()));

    private BatchTable() {}

    static List<BatchRow> numbered(Sql sql, Collection<Long> numbers) {
        return sql.listEach(BY_NUMBER, numbers, Bulk::params, BatchTable::read);
    }

    /** Without their functions, which can be large. */
    static List<BatchRow> toShow(Sql sql, Collection<Long> numbers) {
        return sql.listEach(TO_SHOW, numbers, Bulk::params, BatchTable::read);
    }

    public static BatchRow require(Sql sql, BatchId id) {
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
        return sql.list(FIRST_TO_WAKE, BatchTable::read, pool, limit);
    }

    /** Up to that many of each kind, so a batch may be listed twice. */
    static List<BatchRow> firstToWakeOrExpire(Sql sql, String pool, int limit) {
        return sql.list(FIRST_TO_WAKE_OR_EXPIRE, BatchTable::read, pool, limit, pool, limit);
    }

    static List<BatchRow> withClaims(Sql sql, String pool) {
        return sql.list(SELECT + "WHERE pool = ? AND running > 0 ORDER BY number + 0", BatchTable::read, pool);
    }

    public static List<BatchRow> inState(Sql sql, String pool, BatchState state, int limit) {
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
        return sql.one("SELECT last_number FROM batch_numbers", Row::number);
    }

    static void writeLastNumber(Sql sql, long number) {
        sql.updateEach(NUMBERED, List.of(number), Bulk::params);
    }

    static void insert(Sql sql, Map<BatchRow, @Nullable Json> batchesWithColumns) {
        sql.updateEach(INSERT, batchesWithColumns.keySet(), batch -> {
            BatchRow.Spec spec = batch.spec;
            return PROGRESS.values(batch)
                    .and(
                            spec.id().number(),
                            spec.id().salt(),
                            spec.pool(),
                            spec.name(),
                            spec.total(),
                            spec.maxAttempts(),
                            spec.ordered(),
                            spec.lockHolders(),
                            spec.pauseAfterFailures(),
                            spec.createdAt(),
                            spec.startAt(),
                            spec.callbackUrl(),
                            spec.fingerprint(),
                            Nullables.stored(spec.skipped(), Skipped.NONE),
                            spec.submitter().name(),
                            spec.submitter().traceparent(),
                            Nullables.bytes(spec.function()),
                            Nullables.bytes(batchesWithColumns.get(batch)));
        });
    }

    static void update(Sql sql, Collection<BatchRow> batches) {
        sql.updateEach(UPDATE, batches, batch -> PROGRESS.values(batch).and(batch.number()));
    }

    private static Columns<BatchRow> withStageCounts(Columns<BatchRow> columns) {
        for (Stage stage : Stage.ALL) {
            columns.add(
                    EnumNames.of(stage) + " ?number",
                    b -> b.count(stage),
                    (b, row) -> b.stages[stage.code] = row.integer());
        }
        return columns;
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
                row.integerOrNull(),
                row.number(),
                row.numberOrNull(),
                row.textOrNull(),
                row.textOrNull(),
                Nullables.restored(row.bytesOrNull(), Skipped.class, Skipped.NONE),
                new Submitter(row.textOrNull(), row.textOrNull()),
                Nullables.json(row.bytesOrNull())));
        return PROGRESS.read(batch, row);
    }
}
