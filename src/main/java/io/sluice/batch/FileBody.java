package io.sluice.batch;

import io.sluice.batch.format.CsvFile;
import io.sluice.batch.format.FileOptions;
import io.sluice.batch.format.NdjsonFile;
import io.sluice.batch.format.ReadingRules;
import io.sluice.batch.format.Sheet;
import io.sluice.batch.format.Spool;
import io.sluice.batch.format.UploadText;
import io.sluice.batch.format.workbook.WorkbookFile;
import io.sluice.common.Problem;
import io.sluice.queue.FileSettings;
import io.sluice.store.Disk;
import io.sluice.web.FileSignature;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A body that holds only a batch's items, with what the request's query and headers say of it.
 *
 * @param labelled the charset in {@code Content-Type}
 */
record FileBody(
        FileKind kind,
        BatchFields fields,
        FileOptions options,
        @Nullable Charset labelled) {

    /** {@code rules} reads the pool, so it is asked only for a sheet. */
    BatchDefinition read(InputStream body, Supplier<ReadingRules> rules, Disk disk, Spool items) throws IOException {
        InputStream bytes = requireKind(body, kind == FileKind.XLSX);
        if (kind == FileKind.NDJSON) {
            NdjsonFile.read(new UploadText(bytes, charset(FileSettings.NONE)), items);
            return new BatchDefinition(fields, null, null);
        }
        Sheet sheet = kind == FileKind.XLSX
                ? WorkbookFile.read(bytes, rules.get(), disk, items)
                : readCsv(bytes, rules.get(), items);
        return new BatchDefinition(fields, null, sheet);
    }

    private Sheet readCsv(InputStream bytes, ReadingRules rules, Spool items) throws IOException {
        UploadText text = new UploadText(bytes, charset(rules.defaults()));
        Sheet sheet = CsvFile.read(text, kind == FileKind.TSV ? '\t' : null, rules, items);
        if (sheet.export() && options.charset() == null && labelled == null) {
            text.requireSameAsUtf8();
        }
        return sheet;
    }

    private Charset charset(FileSettings defaults) {
        String named = options.charset() != null || labelled != null ? options.charset() : defaults.charset();
        return named != null ? FileSettings.parseCharset(named) : labelled != null ? labelled : StandardCharsets.UTF_8;
    }

    /** Refuses a body that is not what its media type says, by saying what it is. Returns the whole body. */
    static InputStream requireKind(InputStream body, boolean workbook) throws IOException {
        PushbackInputStream whole = new PushbackInputStream(body, FileSignature.BYTES);
        byte[] beginning = whole.readNBytes(FileSignature.BYTES);
        whole.unread(beginning);
        FileSignature found = FileSignature.of(beginning);
        if (found == null && workbook) {
            throw Problem.badRequest("The body is not an .xlsx workbook. If it is text, such as CSV, send it with"
                            + " \"Content-Type: text/csv\".")
                    .with("contentType", ItemController.CSV);
        }
        if (found != null && !(workbook && found == FileSignature.ZIP)) {
            Problem refusal = Problem.badRequest(found.advice());
            throw found == FileSignature.ZIP ? refusal.with("contentType", FileSignature.XLSX) : refusal;
        }
        return whole;
    }
}
