package io.sluice.batch.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.common.Problem;
import io.sluice.json.Json;
import io.sluice.json.VerbatimReader;
import io.sluice.queue.NewBatch;
import io.sluice.store.Disk;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Holds an upload's items while they are checked and stored: in memory if they are few, and otherwise in a file. */
public final class Spool implements Closeable {
    public static final int MAX_ITEM_BYTES = VerbatimReader.MAX_VALUE_BYTES;

    /** Four times the limit on a body, because CSV grows as JSON: every item repeats the column names. */
    private static final long MAX_BYTES = 8L << 30;

    private static final int BUFFER_BYTES = 32 * 1024;

    /**
     * An item's line, its length, and whether it has a source. Each use of a stream takes a lock, so they go as one.
     */
    private static final int HEAD_BYTES = Long.BYTES + Integer.BYTES + 1;

    /**
     * The item that a row of an export was written from.
     *
     * @param batch null if the export has no {@code sluice_batch} column, as those of version 0.1.0
     * @param forced whether its {@code sluice_state} was emptied, to send it whatever became of that item
     * @param doubts the row's cells that only that item can clear
     */
    public record ExportedItem(@Nullable String batch, int index, boolean forced, List<DoubtfulCell> doubts) {
        ExportedItem with(List<DoubtfulCell> cells) {
            return new ExportedItem(batch, index, forced, cells);
        }
    }

    /**
     * An item and the line on which it begins.
     *
     * @param source null unless the item is a row of an export
     */
    public record SpooledItem(
            int index, long line, Json item, @Nullable ExportedItem source) {
        /** The same refusal, saying which item it is about. */
        public Problem blame(Problem problem) {
            return problem.reworded("Item %d (line %d): %s".formatted(index, line, problem.detail()))
                    .with("index", index)
                    .with("line", line);
        }
    }

    private record Overflow(FileChannel file, OutputStream writer) {}

    private final Disk disk;
    private final ByteArrayOutputStream buffer = new ByteArrayOutputStream();
    private final DataOutputStream out = new DataOutputStream(buffer);
    private @Nullable Overflow overflow;
    private int count;
    private long bytes;
    private long firstLine;

    public Spool(Disk disk) {
        this.disk = disk;
    }

    public int count() {
        return count;
    }

    /** The line on which the first item begins. */
    public long firstLine() {
        return firstLine;
    }

    public void add(long line, String json) throws IOException {
        add(line, json, null);
    }

    void add(long line, String json, @Nullable ExportedItem source) throws IOException {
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
        out.write(ByteBuffer.allocate(HEAD_BYTES + item.length)
                .putLong(line)
                .putInt(item.length)
                .put((byte) (source == null ? 0 : 1))
                .put(item)
                .array());
        if (source != null) {
            out.writeUTF(Objects.toString(source.batch(), ""));
            out.writeInt(source.index());
            out.writeBoolean(source.forced());
            DoubtfulCell.write(source.doubts(), out);
        }
        if (count == 0) {
            firstLine = line;
        }
        count++;
        if (buffer.size() > BUFFER_BYTES) {
            moveBufferToFile();
        }
    }

    public Problem itemTooLarge(long line) {
        return refuseNext(line, Problem.tooLarge("an item must be at most 256 KiB as JSON."));
    }

    /** The refusal of the item that would be added next. */
    Problem refuseNext(long line, Problem cause) {
        return new SpooledItem(count, line, Json.NULL, null).blame(cause);
    }

    /** Replaces every item, under the same limits as when they were added. */
    void rewrite(Function<Json, String> change) throws IOException {
        Iterator<SpooledItem> before = pass(Function.identity());
        try (FileChannel _ = overflow == null ? null : overflow.file()) {
            overflow = null;
            buffer.reset();
            count = 0;
            bytes = 0;
            while (before.hasNext()) {
                SpooledItem item = before.next();
                add(item.line(), change.apply(item.item()), item.source());
            }
        }
    }

    /** Iterates over the items from the first. Earlier iterators stop working, and no item may be added afterwards. */
    public <T> Iterator<T> pass(Function<SpooledItem, T> view) throws IOException {
        InputStream stored = overflow == null
                ? new ByteArrayInputStream(buffer.toByteArray())
                : new BufferedInputStream(
                        Channels.newInputStream(moveBufferToFile().position(0)), BUFFER_BYTES);
        DataInputStream in = new DataInputStream(stored);
        return IntStream.range(0, count)
                .mapToObj(index -> view.apply(read(in, index)))
                .iterator();
    }

    private static SpooledItem read(DataInputStream in, int index) {
        try {
            ByteBuffer head = ByteBuffer.allocate(HEAD_BYTES);
            in.readFully(head.array());
            long line = head.getLong();
            byte[] item = new byte[head.getInt()];
            in.readFully(item);
            ExportedItem source = null;
            if (head.get() != 0) {
                String batch = in.readUTF();
                source = new ExportedItem(
                        batch.isEmpty() ? null : batch, in.readInt(), in.readBoolean(), DoubtfulCell.read(in));
            }
            return new SpooledItem(index, line, new Json(item), source);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private FileChannel moveBufferToFile() throws IOException {
        if (overflow == null) {
            FileChannel file = ScratchFiles.open(disk, "upload");
            overflow = new Overflow(file, ScratchFiles.writer(file));
        }
        buffer.writeTo(overflow.writer());
        buffer.reset();
        return overflow.file();
    }

    @Override
    public void close() throws IOException {
        if (overflow != null) {
            overflow.file().close();
        }
    }
}
