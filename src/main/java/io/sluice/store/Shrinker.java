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
    private final Disk disk;

    Shrinker(Store store, Chores chores, Disk disk) {
        this.store = store;
        this.chores = chores;
        this.disk = disk;
    }

    @Scheduled(initialDelay = 5_000, fixedRate = 5_000)
    void shrink() {
        if (!store.isShared()) {
            chores.run("shrink the store", this::step);
        }
    }

    /** On a low disk nothing is kept for reuse, since work stays stopped until the room shows. */
    private boolean step() {
        boolean low = disk.isLow();
        long spare =
                store.read(sql -> sql.list("PRAGMA freelist_count", Row::number).getFirst());
        if (spare > (low ? 0 : PAGES_KEPT)) {
            return store.writeSlice(Shrinker::slice);
        }
        if (low) {
            // The file shrinks only at a checkpoint, and an idle store comes to none by itself.
            store.read(sql -> sql.list("PRAGMA wal_checkpoint(TRUNCATE)", Row::number));
        }
        return false;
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
