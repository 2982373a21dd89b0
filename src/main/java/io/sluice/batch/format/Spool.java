package io.sluice.batch.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.batch.UploadBody;
import io.sluice.common.Problem;
import io.sluice.json.Json;
import io.sluice.json.VerbatimReader;
import io.sluice.queue.NewBatch;
import io.sluice.store.Disk;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An upload's items, held between reading, checking and storing: the first few in memory, the rest in a file. */
public final class Spool implements Closeable {
    public static final int MAX_ITEM_BYTES = VerbatimReader.MAX_VALUE_BYTES;

    /** CSV grows on becoming JSON, since every item repeats the column names. */
    private static final long MAX_BYTES = 4 * UploadBody.MAX_BYTES;

    private static final int BUFFER_BYTES = 32 * 1024;
    private static final int MOST_IN_MEMORY = 500;

    /** An item and the line on which it begins. */
    public record Entry(int index, long line, Json item) {
        /** The same refusal, saying which item it is about. */
        public Problem blame(Problem problem) {
            return Spool.blame(index, line, problem);
        }
    }

    private record Overflow(FileChannel file, DataOutputStream out) {}

    private final Disk disk;
    private final List<Entry> inMemory = new ArrayList<>();
    private @Nullable Overflow overflow;
    private int count;
    private long bytes;

    public Spool(Disk disk) {
        this.disk = disk;
    }

    public int count() {
        return count;
    }

    public void add(long line, String json) throws IOException {
        byte[] item = json.getBytes(UTF_8);
        bytes += item.length;
        if (item.length > MAX_ITEM_BYTES) {
            throw itemTooLarge(line);
        }
        if (count == NewBatch.MAX_ITEMS || bytes > MAX_BYTES) {
            throw Problem.tooLarge(
                    "A batch holds at most 10,000,000 items, and 8 GiB of them as JSON. Split it into several.");
        }
        disk.requireRoom();
        if (count < MOST_IN_MEMORY && bytes <= BUFFER_BYTES) {
            inMemory.add(new Entry(count, line, new Json(item)));
        } else {
            DataOutputStream out = overflow().out();
            out.writeLong(line);
            out.writeInt(item.length);
            out.write(item);
        }
        count++;
    }

    /** The refusal of the item that would be added next. */
    public Problem itemTooLarge(long line) {
        return blame(count, line, Problem.tooLarge("an item must be at most 256 KiB as JSON."));
    }

    private static Problem blame(int index, long line, Problem problem) {
        return problem.reworded("Item %d (line %d): %s".formatted(index, line, problem.detail()))
                .with("index", index)
                .with("line", line);
    }

    /** Goes through the items from the first. A pass spoils any earlier one, and nothing may be added after it. */
    public <T> Iterator<T> pass(Function<Entry, T> view) throws IOException {
        if (overflow == null) {
            return inMemory.stream().map(view).iterator();
        }
        overflow.out().flush();
        DataInputStream in = new DataInputStream(
                new BufferedInputStream(Channels.newInputStream(overflow.file().position(0)), BUFFER_BYTES));
        return new Iterator<>() {
            private int index;

            @Override
            public boolean hasNext() {
                return index < count;
            }

            @Override
            public T next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                Entry entry = index < inMemory.size() ? inMemory.get(index) : read(in, index);
                index++;
                return view.apply(entry);
            }
        };
    }

    private static Entry read(DataInputStream in, int index) {
        try {
            long line = in.readLong();
            byte[] item = new byte[in.readInt()];
            in.readFully(item);
            return new Entry(index, line, new Json(item));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Overflow overflow() throws IOException {
        if (overflow == null) {
            FileChannel file = ScratchFiles.open(disk, "upload");
            overflow = new Overflow(
                    file, new DataOutputStream(new BufferedOutputStream(ScratchFiles.writer(file), BUFFER_BYTES)));
        }
        return overflow;
    }

    @Override
    public void close() throws IOException {
        if (overflow != null) {
            overflow.file().close();
        }
    }
}
