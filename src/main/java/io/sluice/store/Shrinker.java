package io.sluice.store;

import java.sql.SQLException;
import java.time.Duration;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Gives the room of deleted rows back to the file system, which SQLite does not do unasked. */
@Component
record Shrinker(Store store, Chores chores, Disk disk) {
    private static final int PAGES_KEPT = 4_096;
    private static final int PAGES_A_SLICE = 512;
    private static final int PAGES_A_STEP = 8;
    private static final Duration SLICE = Duration.ofMillis(3);

    @Scheduled(initialDelay = 5_000, fixedRate = 5_000)
    void shrink() {
        if (!store.isShared()) {
            chores.run("shrink the store", this::step);
        }
    }

    /** On a low disk no free pages are kept for reuse, since new work is refused until the disk has room again. */
    private boolean step() {
        boolean low = disk.isLow();
        long spare = store.read(sql -> sql.one("PRAGMA freelist_count", Row::number));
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
            // Limited by time too, since freeing a page takes longer the more free pages there are.
            long deadline = System.nanoTime() + SLICE.toNanos();
            for (int pages = 0; pages < PAGES_A_SLICE && System.nanoTime() - deadline < 0; pages += PAGES_A_STEP) {
                Sqlite.run(tx.session.connection, "PRAGMA incremental_vacuum(" + PAGES_A_STEP + ")");
            }
            return true;
        } catch (SQLException e) {
            throw new SqlFailure(e);
        }
    }
}
