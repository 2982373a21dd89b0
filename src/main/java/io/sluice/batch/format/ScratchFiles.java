package io.sluice.batch.format;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.sluice.store.Disk;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.UUID;

/** Files in the data folder that are unlinked as they are opened, so a crash leaves nothing to clean up. */
public final class ScratchFiles {
    private static final int SYNC_EVERY_BYTES = 4 << 20;

    private ScratchFiles() {}

    public static FileChannel open(Disk disk, String purpose) throws IOException {
        return FileChannel.open(
                disk.dataDir().resolve(purpose + "-" + UUID.randomUUID()), CREATE_NEW, READ, WRITE, DELETE_ON_CLOSE);
    }

    /** Syncs as it goes. If the system wrote out a whole large file at once, the store's commits would wait for that. */
    public static OutputStream writer(FileChannel file) {
        return new FilterOutputStream(Channels.newOutputStream(file)) {
            private long unsynced;

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                out.write(bytes, offset, length);
                unsynced += length;
                if (unsynced >= SYNC_EVERY_BYTES) {
                    unsynced = 0;
                    file.force(false);
                }
            }
        };
    }
}
