package io.sluice.store;

import io.sluice.common.ErrorCode;
import io.sluice.common.Problem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** The data folder. New work stops before it is full, which keeps room for locks, results and deletes. */
@Component
public final class Disk {
    private final Path dataDir;
    private final long minFreeBytes;
    private volatile boolean low;

    Disk(StoreSettings settings) {
        try {
            dataDir = Files.createDirectories(settings.dataPath());
        } catch (IOException e) {
            throw unusable(settings.dataPath(), e);
        }
        minFreeBytes = settings.minFreeDisk().toBytes();
        measure();
    }

    static FailureAnalyzedException unusable(Path dataDir, Throwable cause) {
        return new FailureAnalyzedException(
                "Sluice cannot write to " + dataDir + ": " + cause,
                "Make the folder and its files writable for this user, on a disk with room, or set sluice.data-dir to"
                        + " another folder.");
    }

    public Path dataDir() {
        return dataDir;
    }

    public boolean isLow() {
        return low;
    }

    /** Cheap enough to call for every buffer of an upload. */
    public void requireRoom() {
        if (low) {
            throw new Problem(
                    ErrorCode.DISK_LOW,
                    "Sluice's disk is nearly full. Delete ended batches or give sluice.data-dir more room.");
        }
    }

    @Scheduled(fixedDelay = 100)
    void measure() {
        low = dataDir.toFile().getUsableSpace() < minFreeBytes;
    }
}
