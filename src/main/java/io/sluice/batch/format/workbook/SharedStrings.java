package io.sluice.batch.format.workbook;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.channels.FileChannel.MapMode.READ_ONLY;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.batch.format.ScratchFiles;
import io.sluice.store.Disk;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;

/**
 * A workbook's texts, which its cells refer to by number. They can be larger than the heap, so they are kept in scratch
 * files that are mapped into memory.
 *
 * @param offsets where each text begins, and where the last one ends
 */
record SharedStrings(MemorySegment texts, MemorySegment offsets) {
    static final SharedStrings NONE = new SharedStrings(MemorySegment.NULL, MemorySegment.NULL);

    private static final ValueLayout.OfInt OFFSET = ValueLayout.JAVA_INT.withOrder(ByteOrder.BIG_ENDIAN);

    /** The texts can be used until the arena is closed. */
    static SharedStrings read(InputStream part, Disk disk, Arena arena) throws IOException {
        try (XmlPart xml = new XmlPart(part);
                FileChannel textFile = ScratchFiles.open(disk, "texts");
                FileChannel offsetFile = ScratchFiles.open(disk, "offsets")) {
            DataOutputStream texts = writer(textFile);
            DataOutputStream offsets = writer(offsetFile);
            offsets.writeInt(0);
            for (String name = xml.nextElement(); name != null; name = xml.nextElement()) {
                if (name.equals("si")) {
                    disk.requireRoom();
                    texts.write(xml.string("si").getBytes(UTF_8));
                    offsets.writeInt(texts.size());
                }
            }
            texts.flush();
            offsets.flush();
            return new SharedStrings(
                    textFile.map(READ_ONLY, 0, textFile.size(), arena),
                    offsetFile.map(READ_ONLY, 0, offsetFile.size(), arena));
        }
    }

    private static DataOutputStream writer(FileChannel file) {
        return new DataOutputStream(new BufferedOutputStream(ScratchFiles.writer(file), 32 * 1024));
    }

    /** Throws {@link IndexOutOfBoundsException} if there is no such text. */
    String get(int index) {
        int start = offsets.getAtIndex(OFFSET, index);
        int end = offsets.getAtIndex(OFFSET, index + 1L);
        return new String(texts.asSlice(start, end - start).toArray(JAVA_BYTE), UTF_8);
    }
}
