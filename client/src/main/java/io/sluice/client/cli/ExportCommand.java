package io.sluice.client.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.client.Item;
import io.sluice.client.Items;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(header = "Write a batch's items and their results, as CSV or NDJSON.")
final class ExportCommand extends Subcommand {
    @Parameters(paramLabel = "BATCH", description = "The batch's id.")
    String id = "";

    @Option(names = "--state", split = ",", paramLabel = "STATE", description = "Only the items in these states.")
    Item.State[] states = {};

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "Write to this file, not to stdout.")
    FileName file = new FileName("-");

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "csv, or ndjson as with --json or a file named so.")
    @Nullable
    String format;

    @Option(names = "--delimiter", paramLabel = "CHAR", description = "One character, or tab. A comma by default.")
    String delimiter = ",";

    @Option(names = "--bom", description = "Begin with a byte-order mark, by which Excel knows UTF-8.")
    boolean bom;

    @Override
    int run(Session session) throws InterruptedException {
        Items items = session.client().batches().items(id, states);
        try {
            if (!file.isStream()) {
                try (OutputStream out = new OpenedLate(file.path())) {
                    export(items, out);
                }
            } else if (Terminal.stdoutIsTerminal()) {
                ByteArrayOutputStream text = new ByteArrayOutputStream();
                export(items, text);
                text.toString(UTF_8).lines().forEach(session.terminal::print);
            } else {
                export(items, session.terminal.rawOut());
            }
            return Exit.OK;
        } catch (IOException e) {
            throw file.isStream()
                    ? Failure.ofStdout(e)
                    : new Failure(Exit.CANNOT_WRITE, "Cannot write to " + file.trouble(e));
        }
    }

    private void export(Items items, OutputStream out) throws IOException {
        String byDefault = json || List.of("ndjson", "jsonl").contains(file.extension()) ? "ndjson" : "csv";
        try {
            switch (Objects.requireNonNullElse(format, byDefault)) {
                case "csv" -> items.exportCsv(out, delimiter, bom);
                case "ndjson" -> items.exportNdjson(out);
                default -> throw Failure.usage("--format must be csv or ndjson.");
            }
        } catch (UncheckedIOException e) {
            throw Objects.requireNonNull(e.getCause());
        }
    }

    /** The client writes only once the whole export has arrived. Until then, a file of that name is left as it is. */
    private static final class OpenedLate extends OutputStream {
        private final Path path;
        private @Nullable OutputStream out;

        OpenedLate(Path path) {
            this.path = path;
        }

        private OutputStream open() throws IOException {
            if (out == null) {
                out = Files.newOutputStream(path);
            }
            return out;
        }

        @Override
        public void write(int value) throws IOException {
            open().write(value);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            open().write(bytes, offset, length);
        }

        @Override
        public void flush() throws IOException {
            open().flush();
        }

        @Override
        public void close() throws IOException {
            if (out != null) {
                out.close();
            }
        }
    }
}
