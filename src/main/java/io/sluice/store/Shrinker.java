package io.sluice.store;

import java.sql.SQLException;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Gives the room of deleted rows back to the file system, which SQLite does not do unasked. */
@Component
final class Shrinker {
    private static final int PAGES_KEPT = 4_096;

    private final Store store;
    private final Chores chores;

    Shrinker(Store store, Chores chores) {
        this.store = store;
        this.chores = chores;
    }

    @Scheduled(initialDelay = 5_000, fixedRate = 5_000)
    void shrink() {
        if (!store.isShared()) {
            chores.run(
                    "shrink the store", () -> store.read(Shrinker::hasSparePages) && store.writeSlice(Shrinker::slice));
        }
    }

    private static boolean hasSparePages(Sql sql) {
        return sql.list("PRAGMA freelist_count", Row::number).getFirst() > PAGES_KEPT;
    }

    private static boolean slice(Tx tx) {
        try {
            Sqlite.run(tx.session.connection, "PRAGMA incremental_vacuum(500)");
            return true;
        } catch (SQLException e) {
            throw new SqlFailure(e);
        }
    }
}
