package io.sluice.batch.format;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.sluice.store.Disk;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.UUID;

/** Files in the data folder that are unlinked as they are opened, so a crash leaves nothing to clean up. */
public final class ScratchFiles {
    private ScratchFiles() {}

    public static FileChannel open(Disk disk, String purpose) throws IOException {
        return FileChannel.open(
                disk.dataDir().resolve(purpose + "-" + UUID.randomUUID()), CREATE_NEW, READ, WRITE, DELETE_ON_CLOSE);
    }
}
