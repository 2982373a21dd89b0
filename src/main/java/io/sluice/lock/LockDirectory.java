package io.sluice.lock;

import static io.sluice.store.Bulk.params;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import io.sluice.common.Page;
import io.sluice.store.Bulk;
import io.sluice.store.Row;
import io.sluice.store.Sql;
import io.sluice.store.Store;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Looks up who holds what, without a write. */
@Component
record LockDirectory(Store store) {
    /** A page ends early at this many holders, so that a page of locks with many holders still fits in memory. */
    private static final int HOLDERS_A_PAGE = 10_000;

    /** Both engines order keys by their bytes. */
    private static final Comparator<String> STORE_ORDER =
            Comparator.comparing(key -> key.getBytes(UTF_8), Arrays::compareUnsigned);

    /** A prefix followed by this sorts after every key that begins with the prefix. */
    private static final String HIGHEST =
            Character.toString(Character.MAX_CODE_POINT).repeat(LockKeys.MAX_BYTES / 4 + 1);

    private static final String HELD_KEYS = """
            SELECT key, count(*) FROM lock_holds WHERE key >= ? AND key < ? AND (expires_at > ? OR kept_until > ?)
                AND (? = 0 OR fence = ?)
            GROUP BY key ORDER BY key LIMIT ?""";
    private static final Bulk WAITING =
            new Bulk("SELECT count(*) FROM lock_waiters WHERE key = ?text AND waiter_id > 0");

    private record HeldKey(String key, int holders) {}

    @Nullable
    HeldLock find(String key) {
        return findAll(List.of(key)).get(key);
    }

    /** Those of the keys that are held. */
    Map<String, HeldLock> findAll(List<String> keys) {
        return store.read(sql -> describe(sql, keys)).stream().collect(toMap(HeldLock::key, lock -> lock));
    }

    /**
     * The held locks, in order, that begin with {@code prefix} and, unless it is null, with one of {@code allowed}. A
     * {@code fence} other than 0 leaves only the keys of that grant.
     */
    Page<HeldLock> list(String prefix, @Nullable List<String> allowed, long fence, @Nullable String cursor, int limit) {
        // No key has a control character, so this is the first that could come after the cursor's.
        String resume = cursor == null ? "" : keyOf(cursor) + "\u0001";
        return store.read(sql -> {
            List<HeldKey> found = new ArrayList<>();
            for (String range : ranges(prefix, allowed)) {
                String from = Collections.max(List.of(range, resume, LockKeys.LOWEST), STORE_ORDER);
                found.addAll(sql.list(
                        HELD_KEYS,
                        row -> new HeldKey(row.text(), row.integer()),
                        from,
                        range + HIGHEST,
                        store.now(),
                        store.now(),
                        fence,
                        fence,
                        limit + 1 - found.size()));
            }
            Page<String> keys =
                    Page.of(found.stream().map(HeldKey::key).toList(), fitting(found, limit), LockDirectory::cursorOf);
            return new Page<>(describe(sql, keys.entries()), keys.next());
        });
    }

    /** The prefixes to search: the parts of {@code prefix} that the caller may see, in order and without overlap. */
    private static List<String> ranges(String prefix, @Nullable List<String> allowed) {
        if (allowed == null || allowed.stream().anyMatch(prefix::startsWith)) {
            return List.of(prefix);
        }
        return allowed.stream()
                .filter(range -> range.startsWith(prefix))
                .filter(range -> allowed.stream().noneMatch(wider -> !wider.equals(range) && range.startsWith(wider)))
                .distinct()
                .sorted(STORE_ORDER)
                .toList();
    }

    private static int fitting(List<HeldKey> found, int limit) {
        int keys = 0;
        for (int holders = 0; keys < Math.min(limit, found.size()) && holders < HOLDERS_A_PAGE; keys++) {
            holders += found.get(keys).holders();
        }
        return keys;
    }

    private List<HeldLock> describe(Sql sql, List<String> keys) {
        long now = store.now();
        List<StoredLock> loaded = new LockRows(sql).load(keys);
        List<String> withLines = loaded.stream()
                .filter(lock -> !lock.front().isEmpty())
                .map(StoredLock::key)
                .toList();
        Iterator<Long> waiting = sql.listEach(WAITING, withLines, key -> params(key), Row::number)
                .iterator();
        List<HeldLock> locks = new ArrayList<>();
        for (StoredLock lock : loaded) {
            long inLine = lock.front().isEmpty() ? 0 : waiting.next();
            List<HeldLock.Holder> holders = lock.holds().stream()
                    .filter(hold -> hold.takenUntil() > now)
                    .sorted(Comparator.comparingLong(Hold::fence))
                    .map(HeldLock.Holder::of)
                    .toList();
            if (!holders.isEmpty()) {
                locks.add(new HeldLock(lock.key(), holders, inLine));
            }
        }
        return locks;
    }

    private static String cursorOf(String key) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(key.getBytes(UTF_8));
    }

    private static String keyOf(String cursor) {
        try {
            String key = new String(Base64.getUrlDecoder().decode(cursor), UTF_8);
            if (cursorOf(key).equals(cursor) && key.indexOf(0) < 0) {
                return key;
            }
        } catch (IllegalArgumentException notBase64) {
            // Refused below.
        }
        throw Page.badCursor();
    }
}
