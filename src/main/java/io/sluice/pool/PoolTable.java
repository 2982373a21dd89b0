package io.sluice.pool;

import static io.sluice.store.Bulk.params;

import io.sluice.store.Bulk;
import io.sluice.store.Row;
import io.sluice.store.Sql;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Reads and writes {@link PoolRow}s. */
final class PoolTable {
    private static final String SELECT = """
            SELECT name, seat, slot_limit, queue_capacity, rate, function, configured, paused, deleted,
                   runner, version, needs_step, wake_at, resting, side_lanes, paced_until, closed_origins,
                   backoff_resets, probe_for, slots, throttled_to, waiting_on, queued, running, within_caps, unknown,
                   batches_queued, batches_running, batches_paused, batches_succeeded, batches_failed, batches_cancelled
            FROM pools
            """;
    private static final Bulk BY_NAME = new Bulk(SELECT + "WHERE name = ?text");
    private static final Bulk UPDATE = new Bulk("""
            UPDATE pools
            SET paused = ?flag, deleted = ?flag, runner = ?number, version = ?number, needs_step = ?flag,
                wake_at = ?number, resting = ?flag, side_lanes = ?text, paced_until = ?number,
                closed_origins = ?text, backoff_resets = ?number, probe_for = ?number, slots = ?number,
                throttled_to = ?number, waiting_on = ?text, queued = ?number, running = ?number,
                within_caps = ?number, unknown = ?number,
                batches_queued = ?number, batches_running = ?number, batches_paused = ?number,
                batches_succeeded = ?number, batches_failed = ?number, batches_cancelled = ?number
            WHERE name = ?text""");

    private PoolTable() {}

    static List<PoolRow> named(Sql sql, Collection<String> names) {
        return sql.listEach(BY_NAME, names, Bulk::params, PoolTable::read);
    }

    static List<PoolRow> all(Sql sql) {
        return sql.list(SELECT + "ORDER BY name", PoolTable::read);
    }

    static List<PoolRow> after(Sql sql, String name, int limit) {
        return sql.list(SELECT + "WHERE name > ? AND NOT deleted ORDER BY name LIMIT ?", PoolTable::read, name, limit);
    }

    static long nextSeat(Sql sql) {
        return sql.list("SELECT max(seat) + 1 FROM pools", Row::number).getFirst();
    }

    static void writeSettings(Sql sql, PoolRow pool) {
        Rate rate = pool.settings.rate();
        sql.update(
                """
                INSERT INTO pools (name, seat, slot_limit, queue_capacity, rate, function, configured)
                VALUES (?, ?, ?, ?, ?, ?, ?)
                ON CONFLICT (name) DO UPDATE
                SET slot_limit = excluded.slot_limit, queue_capacity = excluded.queue_capacity, rate = excluded.rate,
                    function = excluded.function, configured = excluded.configured""",
                pool.name,
                pool.seat,
                pool.settings.limit(),
                pool.settings.queueCapacity(),
                rate == null ? null : rate.text(),
                Columns.bytes(pool.settings.function()),
                pool.configured);
    }

    static void writeProgress(Sql sql, Collection<PoolRow> pools) {
        sql.updateEach(
                UPDATE,
                pools,
                pool -> params(
                        pool.paused,
                        pool.deleted,
                        pool.runner,
                        pool.version,
                        pool.needsStep,
                        Times.orNull(pool.wakeAt),
                        pool.resting,
                        String.join("\n", pool.sideLanes),
                        pool.pacedUntil,
                        closedOrigins(pool),
                        pool.backoffResets,
                        pool.probeFor,
                        pool.slots,
                        pool.throttledTo,
                        Columns.name(pool.waitingOn),
                        pool.queued,
                        pool.running,
                        pool.withinCaps,
                        pool.unknown,
                        pool.batches(BatchState.QUEUED),
                        pool.batches(BatchState.RUNNING),
                        pool.batches(BatchState.PAUSED),
                        pool.batches(BatchState.SUCCEEDED),
                        pool.batches(BatchState.FAILED),
                        pool.batches(BatchState.CANCELLED),
                        pool.name));
    }

    private static String closedOrigins(PoolRow pool) {
        StringJoiner lines = new StringJoiner("\n");
        pool.closedOrigins.forEach((origin, until) -> lines.add(until + " " + origin));
        return lines.toString();
    }

    static @Nullable PoolRow find(Sql sql, String name) {
        return PoolRow.NAME.matcher(name).matches()
                ? sql.first(SELECT + "WHERE name = ?", PoolTable::read, name)
                : null;
    }

    private static PoolRow read(Row row) throws SQLException {
        PoolRow pool = new PoolRow(
                row.text(),
                row.number(),
                new PoolSettings(
                        row.integer(),
                        row.number(),
                        Columns.parse(row.textOrNull(), Rate::parse),
                        Columns.json(row.bytesOrNull())));
        pool.configured = row.textOrNull();
        pool.paused = row.flag();
        pool.deleted = row.flag();
        pool.runner = row.number();
        pool.version = row.number();
        pool.needsStep = row.flag();
        pool.wakeAt = Times.orNever(row.numberOrNull());
        pool.resting = row.flag();
        row.text().lines().forEach(pool.sideLanes::add);
        pool.pacedUntil = row.number();
        row.text()
                .lines()
                .map(line -> line.split(" ", 2))
                .forEach(closed -> pool.closedOrigins.put(closed[1], Long.valueOf(closed[0])));
        pool.backoffResets = row.number();
        pool.probeFor = row.numberOrNull();
        pool.slots = row.integer();
        pool.throttledTo = row.integerOrNull();
        pool.waitingOn = Columns.parse(row.textOrNull(), WaitingOn::valueOf);
        pool.queued = row.number();
        pool.running = row.number();
        pool.withinCaps = row.number();
        pool.unknown = row.number();
        for (BatchState state : BatchState.values()) {
            pool.batches.put(state, row.number());
        }
        return pool;
    }
}
