package io.sluice.lock;

import static io.sluice.store.Bulk.params;

import io.sluice.store.Bulk;
import io.sluice.store.Row;
import io.sluice.store.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads and writes the rows behind a {@link WorkingCopy}. */
final class LockRows implements LockSource {
    /** Holders and the front of the line in one query, so that an uncontended key costs one round trip. */
    private static final Bulk LOAD = new Bulk("""
            SELECT TRUE, key, fence, lease, owner, max_holders, seat,
                   ttl, acquired_at, expires_at, kept_until, joint
            FROM lock_holds WHERE key = ?text
            UNION ALL
            SELECT FALSE, key, ticket, lease, owner, max_holders, seat, replica, 0, 0, 0, FALSE
            FROM (SELECT * FROM lock_waiters WHERE key = ?text ORDER BY ticket LIMIT %d) front""".formatted(FRONT));

    private static final String PLACES =
            "SELECT key, ticket, lease, owner, max_holders, seat, replica FROM lock_waiters ";
    private static final String LINE = PLACES + "WHERE key = ? AND ticket > ? ORDER BY ticket LIMIT ?";
    private static final Bulk PLACES_OF_LEASE = new Bulk(PLACES + "WHERE lease = ?text");
    private static final String PLACES_OF_THE_DEAD =
            PLACES + "WHERE seat > 0 AND replica NOT IN (SELECT id FROM replicas)";

    private static final Bulk REMOVE_HOLD = new Bulk("DELETE FROM lock_holds WHERE key = ?text AND fence = ?number");
    private static final Bulk ADD_HOLD = new Bulk("""
            INSERT INTO lock_holds (key, fence, lease, owner, max_holders, seat,
                                    ttl, acquired_at, expires_at, kept_until, joint)
            VALUES (?text, ?number, ?text, ?text, ?number, ?number, ?number, ?number, ?number, ?number, ?flag)""");
    private static final Bulk CHANGE_HOLD = new Bulk("""
            UPDATE lock_holds SET lease = ?text, seat = ?number, ttl = ?number, expires_at = ?number
            WHERE key = ?text AND fence = ?number""");
    private static final Bulk LEAVE = new Bulk("DELETE FROM lock_waiters WHERE lease = ?text AND seat = ?number");
    private static final Bulk JOIN = new Bulk("""
            INSERT INTO lock_waiters (key, ticket, lease, owner, max_holders, seat, replica)
            VALUES (?text, ?number, ?text, ?text, ?number, ?number, ?number)""");

    private final Sql sql;

    LockRows(Sql sql) {
        this.sql = sql;
    }

    @Override
    public Rows load(Collection<String> keys) {
        Rows rows = new Rows(new ArrayList<>(), new ArrayList<>());
        sql.listEach(
                LOAD,
                keys,
                key -> params(key, key),
                row -> row.flag() ? rows.holds().add(hold(row)) : rows.fronts().add(place(row)));
        return rows;
    }

    @Override
    public List<Place> line(String key, long afterTicket, int limit) {
        return sql.list(LINE, LockRows::place, key, afterTicket, limit);
    }

    @Override
    public List<String> keysHeldBy(String lease, @Nullable Long fence) {
        return fence == null
                ? sql.list(
                        "SELECT key FROM lock_holds WHERE lease = ? LIMIT ?", Row::text, lease, MOST_KEYS_A_LEASE + 1)
                : sql.list("SELECT key FROM lock_holds WHERE lease = ? AND fence = ?", Row::text, lease, fence);
    }

    @Override
    public List<Place> placesOf(Collection<String> leases) {
        return sql.listEach(PLACES_OF_LEASE, leases, Bulk::params, LockRows::place);
    }

    /** Reads every line, which the limit on waiters and the one place for a pool keep short. */
    List<Place> placesOfTheDead() {
        return sql.list(PLACES_OF_THE_DEAD, LockRows::place);
    }

    void save(WorkingCopy copy) {
        Lock.Changes holds = copy.holdChanges();
        sql.updateEach(REMOVE_HOLD, holds.removed(), hold -> params(hold.key(), hold.fence()));
        sql.updateEach(
                CHANGE_HOLD,
                holds.changed(),
                hold -> params(hold.lease(), hold.seat(), hold.ttl(), hold.expiresAt(), hold.key(), hold.fence()));
        sql.updateEach(ADD_HOLD, holds.added(), LockRows::values);
        sql.updateEach(LEAVE, copy.leasesThatLeft().entrySet(), left -> params(left.getValue(), left.getKey()));
        sql.updateEach(JOIN, copy.placesJoined(), LockRows::values);
    }

    private static Bulk.Values values(Hold hold) {
        return params(
                hold.key(),
                hold.fence(),
                hold.lease(),
                hold.owner(),
                hold.maxHolders(),
                hold.seat(),
                hold.ttl(),
                hold.acquiredAt(),
                hold.expiresAt(),
                hold.keptUntil(),
                hold.joint());
    }

    private static Bulk.Values values(Place place) {
        return params(
                place.key(),
                place.ticket(),
                place.lease(),
                place.owner(),
                place.maxHolders(),
                place.seat(),
                place.replica());
    }

    private static Hold hold(Row row) throws SQLException {
        return new Hold(
                row.text(),
                row.number(),
                row.textOrNull(),
                row.textOrNull(),
                row.integer(),
                row.number(),
                row.number(),
                row.number(),
                row.number(),
                row.number(),
                row.flag());
    }

    private static Place place(Row row) throws SQLException {
        return new Place(
                row.text(), row.number(), row.text(), row.textOrNull(), row.integer(), row.number(), row.number());
    }
}
