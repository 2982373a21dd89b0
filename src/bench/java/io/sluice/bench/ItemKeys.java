package io.sluice.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Answer;
import io.sluice.testing.Programs;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import org.HdrHistogram.Histogram;

/** What an {@code itemKey} costs, and how quickly a payment is found. */
final class ItemKeys {
    static final String NONE_KEPT = "no keys kept: ";
    static final String MANY_KEPT = "ten times as many kept: ";
    static final String RATIO = "with itemKey / without";
    static final String LOOK_UP = "look-up by key, median, ms";

    private static final int ROWS = 1_000_000;
    private static final int KEPT_BATCHES = 10;
    private static final int LOOK_UPS = 300;

    /** Files have no two ids alike, in whatever pool. */
    private int nextId;

    private final Trial trial;
    private final int rows;

    private ItemKeys(Trial trial) {
        this.trial = trial;
        rows = trial.options().scaled(ROWS);
    }

    /** The keys that are kept come from narrow files, which are quicker to store and leave the same index. */
    static void uploads(Trial trial) {
        new ItemKeys(trial).uploads();
    }

    private void uploads() {
        try (SluicePool plain = pausedPool("");
                SluicePool keyed = pausedPool(",\"itemKey\":\"{id}\"")) {
            try (SluicePool warm = pausedPool(",\"itemKey\":\"{id}\"")) {
                plain.upload(file(rows / 5, Items.CSV_HEADER, Items::csvRow));
                warm.upload(file(rows / 5, Items.CSV_HEADER, Items::csvRow));
            }
            int firstKey = nextId;
            compare(NONE_KEPT, plain, keyed);
            for (int kept = 1; kept < KEPT_BATCHES; kept++) {
                keyed.upload(file(rows, "id", Integer::toString));
            }
            compare(MANY_KEPT, plain, keyed);
            timeLookUps(keyed, firstKey + rows);
        }
    }

    private void compare(String prefix, SluicePool plain, SluicePool keyed) {
        double without = timeUpload(plain);
        double with = timeUpload(keyed);
        trial.record(prefix + "upload without itemKey, s", without);
        trial.record(prefix + "upload with itemKey, s", with);
        trial.record(prefix + RATIO, with / without);
    }

    private double timeUpload(SluicePool pool) {
        Path csv = file(rows, Items.CSV_HEADER, Items::csvRow);
        // So that what the set-up wrote is not flushed during the upload.
        Programs.run(List.of("sync"));
        return Trial.seconds(() -> pool.upload(csv));
    }

    /** The keys are those of the nine narrow files and of the one before them. */
    private void timeLookUps(SluicePool pool, int firstKey) {
        Random random = new Random(1);
        Histogram nanos = new Histogram(3);
        for (int i = -LOOK_UPS; i < LOOK_UPS; i++) {
            String path = "/items?pool=" + pool.name() + "&key=" + (firstKey + random.nextInt(KEPT_BATCHES * rows));
            long start = System.nanoTime();
            Answer found = trial.sluice().api().get(path);
            if (i >= 0) {
                nanos.recordValue(System.nanoTime() - start);
            }
            assertThat(found.expect(200).json().get("items")).hasSize(1);
        }
        trial.record(LOOK_UP, Load.millisAt(nanos, 50));
        trial.record("look-up by key, p99, ms", Load.millisAt(nanos, 99));
    }

    private SluicePool pausedPool(String moreSettings) {
        SluicePool pool = trial.sluice().open(16, trial.site().nginx().url());
        pool.change("{\"queueCapacity\":1000000000" + moreSettings + "}");
        pool.pause();
        return pool;
    }

    private Path file(int count, String header, IntFunction<String> row) {
        Path file = trial.site().folder().resolve("keys.csv");
        Unchecked.run(() -> {
            try (Writer csv = Files.newBufferedWriter(file)) {
                csv.write(header + "\n");
                for (int written = 0; written < count; written++) {
                    csv.write(row.apply(nextId++) + "\n");
                }
            }
        });
        return file;
    }
}
