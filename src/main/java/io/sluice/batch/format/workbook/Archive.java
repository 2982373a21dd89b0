package io.sluice.batch.format.workbook;

import io.sluice.common.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipException;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.poi.openxml4j.util.ZipEntrySource;
import org.jspecify.annotations.Nullable;

/** A workbook's zip file as POI is given it: limited in what it may unpack to, and checked against its checksums. */
final class Archive implements ZipEntrySource {
    static final long MAX_UNPACKED_BYTES = 1L << 30;

    /** Real workbooks unpack to 5 to 50 times their size. Small ones get some more room. */
    private static final int MOST_GROWTH = 200;

    private static final long ANY_GROWTH_BYTES = 16 << 20;

    /** The limit on what is read into memory whole: the zip's directory, and each list of parts. */
    private static final int MAX_INDEX_BYTES = 1 << 20;

    private static final Pattern INDEX =
            Pattern.compile("\\[content_types]\\.xml|_rels/\\.rels|.*/workbook[^/]*\\.rels");

    private final ZipFile zip;
    private final List<ZipArchiveEntry> entries;
    private long bytesLeft;
    private boolean closed;

    Archive(FileChannel file) throws IOException {
        Directory directory = new Directory(file);
        zip = ZipFile.builder()
                .setSeekableByteChannel(directory)
                .setIgnoreLocalFileHeader(true)
                .get();
        directory.bytesLeft = Long.MAX_VALUE;
        entries = Collections.list(zip.getEntries()).stream()
                .filter(Archive::isNeeded)
                .toList();
        long most = Math.min(MAX_UNPACKED_BYTES, ANY_GROWTH_BYTES + MOST_GROWTH * file.size());
        if (unpacked(entries) > most
                || unpacked(entries.stream().filter(Archive::isIndex).toList()) > MAX_INDEX_BYTES) {
            throw tooLarge();
        }
        // A sheet's beginning is read twice: once to see whether it is filled.
        bytesLeft = 2 * most;
    }

    static Problem tooLarge() {
        return Problem.tooLarge("The workbook unpacks to too much: the limit is 1 GiB, and 200 times its own size. Save"
                + " the sheet as CSV, or in a workbook of its own.");
    }

    /** POI would load the properties and every list of links into memory, though no cell needs them. */
    private static boolean isNeeded(ZipArchiveEntry entry) {
        String name = entry.getName().toLowerCase(Locale.ROOT);
        return isIndex(entry) || !(name.endsWith(".rels") || name.startsWith("docprops/") || name.endsWith(".psmdcp"));
    }

    private static boolean isIndex(ZipArchiveEntry entry) {
        return INDEX.matcher(entry.getName().toLowerCase(Locale.ROOT)).matches();
    }

    private static double unpacked(List<ZipArchiveEntry> entries) {
        return entries.stream().mapToDouble(ZipArchiveEntry::getSize).sum();
    }

    @Override
    public Enumeration<ZipArchiveEntry> getEntries() {
        return Collections.enumeration(entries);
    }

    @Override
    public @Nullable ZipArchiveEntry getEntry(String name) {
        return entries.stream()
                .filter(entry -> entry.getName().equalsIgnoreCase(name))
                .findFirst()
                .orElse(null);
    }

    /** The sizes in a zip's directory are only claims, so the stream fails as soon as it passes its own. */
    @Override
    public InputStream getInputStream(ZipArchiveEntry entry) throws IOException {
        return new CheckedInputStream(zip.getInputStream(entry), new CRC32()) {
            private long left = entry.getSize();

            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
            }

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                int count = super.read(into, offset, length);
                left -= Math.max(count, 0);
                bytesLeft -= Math.max(count, 0);
                if (left < 0 || bytesLeft < 0) {
                    throw tooLarge();
                }
                if ((left == 0 || count < 0) && getChecksum().getValue() != entry.getCrc()) {
                    throw new ZipException("a part does not match its checksum");
                }
                return count;
            }
        };
    }

    @Override
    public void close() throws IOException {
        closed = true;
        zip.close();
    }

    @Override
    public boolean isClosed() {
        return closed;
    }

    /** Limits what is read while the zip is opened, since all of its directory is then kept in memory. */
    private static final class Directory implements SeekableByteChannel {
        private final FileChannel file;
        long bytesLeft = MAX_INDEX_BYTES;

        Directory(FileChannel file) {
            this.file = file;
        }

        @Override
        public int read(ByteBuffer into) throws IOException {
            int count = file.read(into);
            bytesLeft -= Math.max(count, 0);
            if (bytesLeft < 0) {
                throw Problem.tooLarge("The workbook has too many parts. Save the sheet in a workbook of its own.");
            }
            return count;
        }

        @Override
        public long position() throws IOException {
            return file.position();
        }

        @Override
        public SeekableByteChannel position(long position) throws IOException {
            file.position(position);
            return this;
        }

        @Override
        public long size() throws IOException {
            return file.size();
        }

        @Override
        public int write(ByteBuffer from) {
            throw new UnsupportedOperationException();
        }

        @Override
        public SeekableByteChannel truncate(long size) {
            throw new UnsupportedOperationException();
        }

        @Override
        public boolean isOpen() {
            return file.isOpen();
        }

        /** Whoever opened the file closes it. */
        @Override
        public void close() {}
    }
}
