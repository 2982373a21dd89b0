package io.sluice.lock;

import static io.sluice.store.Bulk.params;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.sluice.store.Bulk;
import io.sluice.store.Row;
import io.sluice.store.Sql;
import io.sluice.store.Tx;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes the rows behind a {@link WorkingCopy}. A write transaction keeps the keys that it has used in memory,
 * so that the next one need not read them again.
 */
record LockRows(Sql sql) implements LockSource {
    private static final RecordColumns<Hold> HOLD = new RecordColumns<>(Hold.class);
    private static final RecordColumns<PlaceInLine> PLACE = new RecordColumns<>(PlaceInLine.class);

    /**
     * Holders and the front of the line in one query, so that an uncontended key costs one round trip. A place is padded
     * to a hold's width, so its columns must have the types of a hold's first ones.
     */
    private static final Bulk LOAD = new Bulk(
            """
            SELECT TRUE, %s FROM lock_holds WHERE key = ?text AND fence >= ?number
            UNION ALL
            SELECT FALSE, %s FROM (SELECT * FROM lock_waiters WHERE key = ?text ORDER BY ticket LIMIT %d) front""".formatted(HOLD.names, PLACE.names + ", NULL".repeat(HOLD.fields.size() - PLACE.fields.size()), FRONT));

    private static final String PLACES = "SELECT " + PLACE.names + " FROM lock_waiters ";
    private static final String LINE = PLACES + "WHERE key = ? AND ticket > ? ORDER BY ticket LIMIT ?";
    private static final Bulk KEYS_OF_LEASE =
            new Bulk("SELECT lease, key FROM lock_holds WHERE lease = ?text LIMIT " + (MOST_KEYS_A_LEASE + 1));
    private static final Bulk PLACES_OF_LEASE = new Bulk(PLACES + "WHERE lease = ?text");

    private static final Bulk REMOVE_HOLD = new Bulk("DELETE FROM lock_holds WHERE key = ?text AND fence = ?number");
    private static final Bulk ADD_HOLD = HOLD.insertInto("lock_holds");
    private static final Bulk CHANGE_HOLD = new Bulk("""
            UPDATE lock_holds SET lease = ?text, waiter_id = ?number, ttl = ?number, expires_at = ?number,
                kept_until = ?number
            WHERE key = ?text AND fence = ?number""");
    private static final Bulk LEAVE = new Bulk("DELETE FROM lock_waiters WHERE lease = ?text AND waiter_id = ?number");
    private static final Bulk JOIN = PLACE.insertInto("lock_waiters");

    @Override
    public @Nullable StoredLock atHand(String key, boolean likelyFree) {
        if (!(sql instanceof Tx tx)) {
            return null;
        } else if (tx.kept().current(key) instanceof StoredLock kept) {
            return kept;
        }
        return likelyFree && tx.kept().guessNone(key, LOAD, () -> loading(key))
                ? StoredLock.free(key, lowestFence(key))
                : null;
    }

    @Override
    public List<StoredLock> load(Collection<String> keys) {
        Map<String, List<Hold>> holds = new HashMap<>();
        Map<String, List<PlaceInLine>> fronts = new HashMap<>();
        sql.listEach(LOAD, keys, this::loading, row -> {
            if (row.flag()) {
                Hold hold = HOLD.read(row);
                return holds.computeIfAbsent(hold.key(), _ -> new ArrayList<>()).add(hold);
            }
            PlaceInLine place = PLACE.read(row);
            return fronts.computeIfAbsent(place.key(), _ -> new ArrayList<>()).add(place);
        });
        List<StoredLock> loaded = new ArrayList<>(keys.size());
        for (String key : keys) {
            List<PlaceInLine> front = fronts.getOrDefault(key, List.of());
            loaded.add(new StoredLock(
                    key, holds.getOrDefault(key, List.of()), front, front.size() < FRONT, lowestFence(key)));
        }
        return loaded;
    }

    private Bulk.Values loading(String key) {
        return params(key, lowestFence(key), key);
    }

    private long lowestFence(String key) {
        return sql instanceof Tx tx && tx.kept().last(key) instanceof StoredLock earlier ? earlier.lowestFence() : 0;
    }

    @Override
    public List<PlaceInLine> line(String key, long afterTicket, int limit) {
        return sql.list(LINE, PLACE::read, key, afterTicket, limit);
    }

    @Override
    public Map<String, List<String>> keysHeldBy(Collection<String> leases) {
        return sql.listEach(KEYS_OF_LEASE, leases, Bulk::params, row -> Map.entry(row.text(), row.text())).stream()
                .collect(groupingBy(Map.Entry::getKey, mapping(Map.Entry::getValue, toList())));
    }

    @Override
    public List<String> keysOfGrant(String lease, long fence) {
        return sql.list("SELECT key FROM lock_holds WHERE lease = ? AND fence = ?", Row::text, lease, fence);
    }

    @Override
    public List<PlaceInLine> placesOf(Collection<String> leases) {
        return sql.listEach(PLACES_OF_LEASE, leases, Bulk::params, PLACE::read);
    }

    /** Scans every line. That is cheap, since waiters are limited and a pool has only one place in a line. */
    List<PlaceInLine> placesOfDeadReplicas() {
        return sql.list(PLACES + "WHERE waiter_id > 0 AND replica NOT IN (SELECT id FROM replicas)", PLACE::read);
    }

    static void save(Tx tx, WorkingCopy copy) {
        copy.loaded().forEach(lock -> tx.kept().keep(lock.key, lock.asStored(), lock.hasChanged()));
        Lock.HoldChanges holds = copy.holdChanges();
        tx.updateEach(REMOVE_HOLD, holds.removed(), hold -> params(hold.key(), hold.fence()));
        tx.updateEach(
                CHANGE_HOLD,
                holds.changed(),
                hold -> params(
                        hold.lease(),
                        hold.waiterId(),
                        hold.ttl(),
                        hold.expiresAt(),
                        hold.keptUntil(),
                        hold.key(),
                        hold.fence()));
        tx.updateEach(ADD_HOLD, holds.added(), HOLD::values);
        tx.updateEach(LEAVE, copy.leasesThatLeft().entrySet(), left -> params(left.getValue(), left.getKey()));
        tx.updateEach(JOIN, copy.placesJoined(), PLACE::values);
    }
}
