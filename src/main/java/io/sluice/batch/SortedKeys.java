package io.sluice.batch;

import io.sluice.batch.format.ScratchFiles;
import io.sluice.queue.NewKey;
import io.sluice.store.Disk;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Sorts an upload's keys in little heap: in runs, which go to a scratch file and are merged as they are read. */
final class SortedKeys implements Iterable<NewKey>, Closeable {
    private static final int RUN_KEYS = 1 << 15;
    private static final int KEY_BYTES = Short.BYTES + Long.BYTES + Integer.BYTES + Long.BYTES;
    private static final int KEYS_A_READ = 256;

    private final Disk disk;

    /** The keys since the last full run. */
    private final List<NewKey> latest = new ArrayList<>();

    private @Nullable Overflow overflow;
    private int runs;

    private record Overflow(FileChannel file, OutputStream writer) {}

    /** A run, and its smallest key that has not been passed on. */
    private static final class Head implements Comparable<Head> {
        final Iterator<NewKey> rest;
        NewKey key;

        Head(Iterator<NewKey> run) {
            rest = run;
            key = run.next();
        }

        @Override
        public int compareTo(Head other) {
            return key.compareTo(other.key);
        }
    }

    SortedKeys(Disk disk) {
        this.disk = disk;
    }

    void add(NewKey key) throws IOException {
        latest.add(key);
        if (latest.size() < RUN_KEYS) {
            return;
        }
        disk.requireRoom();
        if (overflow == null) {
            FileChannel file = ScratchFiles.open(disk, "keys");
            overflow = new Overflow(file, ScratchFiles.writer(file));
        }
        Collections.sort(latest);
        ByteBuffer run = ByteBuffer.allocate(KEYS_A_READ * KEY_BYTES * 8);
        for (NewKey each : latest) {
            run.putShort((short) each.bucket())
                    .putLong(each.rest())
                    .putInt(each.position())
                    .putLong(each.values());
            if (!run.hasRemaining()) {
                overflow.writer().write(run.array());
                run.clear();
            }
        }
        latest.clear();
        runs++;
    }

    /** No key may be added afterwards. */
    @Override
    public Iterator<NewKey> iterator() {
        Collections.sort(latest);
        if (overflow == null) {
            return latest.iterator();
        }
        Queue<Head> heads = new PriorityQueue<>();
        for (int run = 0; run < runs; run++) {
            heads.add(new Head(storedRun(overflow.file(), (long) run * RUN_KEYS * KEY_BYTES)));
        }
        if (!latest.isEmpty()) {
            heads.add(new Head(latest.iterator()));
        }
        return IntStream.range(0, runs * RUN_KEYS + latest.size())
                .mapToObj(_ -> takeSmallest(heads))
                .iterator();
    }

    private static NewKey takeSmallest(Queue<Head> heads) {
        Head head = heads.remove();
        NewKey key = head.key;
        if (head.rest.hasNext()) {
            head.key = head.rest.next();
            heads.add(head);
        }
        return key;
    }

    private static Iterator<NewKey> storedRun(FileChannel file, long start) {
        ByteBuffer keys = ByteBuffer.allocate(KEYS_A_READ * KEY_BYTES);
        return IntStream.range(0, RUN_KEYS)
                .mapToObj(index -> {
                    if (index % KEYS_A_READ == 0) {
                        fill(keys, file, start + (long) index * KEY_BYTES);
                    }
                    return new NewKey(keys.getShort(), keys.getLong(), keys.getInt(), keys.getLong());
                })
                .iterator();
    }

    private static void fill(ByteBuffer buffer, FileChannel file, long from) {
        try {
            for (buffer.clear(); buffer.hasRemaining(); ) {
                if (file.read(buffer, from + buffer.position()) < 0) {
                    throw new EOFException("The scratch file of keys is short");
                }
            }
            buffer.flip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Forgets all keys, after which others may be added. */
    @Override
    public void close() throws IOException {
        latest.clear();
        runs = 0;
        if (overflow != null) {
            overflow.file().close();
            overflow = null;
        }
    }
}
