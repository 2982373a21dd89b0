package io.sluice.batch.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.common.EnumNames;
import io.sluice.json.Json;
import io.sluice.json.JsonView;
import io.sluice.json.VerbatimReader;
import io.sluice.queue.Item;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.StringReader;
import java.nio.charset.CodingErrorAction;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonToken;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.dataformat.csv.CsvMapper;
import tools.jackson.dataformat.csv.CsvSchema;
import tools.jackson.dataformat.csv.CsvWriteFeature;

/** Writes items as rows: the input's columns, then the result's. */
public final class CsvExport {
    static final String STATE = "sluice_state";
    static final String INDEX = "sluice_index";
    static final String BATCH = "sluice_batch";

    /** The column for an item that does not fit the input's columns, such as an array. It holds the item as JSON. */
    static final String ITEM = "sluice_item";

    /** {@code bom} begins the file with a byte-order mark, without which Excel does not read it as UTF-8. */
    public record Style(char delimiter, boolean bom) {}

    private record ResultColumn(String name, Function<Item, @Nullable Object> value) {}

    private static final List<ResultColumn> RESULT = List.of(
            new ResultColumn(STATE, item -> EnumNames.of(item.state())),
            new ResultColumn(INDEX, Item::index),
            new ResultColumn("sluice_attempts", Item::attempts),
            new ResultColumn("sluice_status", Item::status),
            new ResultColumn("sluice_output", item -> item.output() == null ? null : cell(JsonView.of(item.output()))),
            new ResultColumn("sluice_truncated", item -> item.truncated() ? "true" : null),
            new ResultColumn("sluice_error", Item::error),
            new ResultColumn("sluice_note", CsvExport::note),
            new ResultColumn("sluice_started_at", Item::startedAt),
            new ResultColumn("sluice_finished_at", Item::finishedAt));

    private static final int MOST_INFERRED_COLUMNS = 1_000;
    private static final int LONGEST_INFERRED_NAME = 200;
    private static final JsonFactory JSON = VerbatimReader.factory(0);
    private static final ObjectWriter CSV = CsvMapper.builder()
            .enable(CsvWriteFeature.STRICT_CHECK_FOR_QUOTING)
            .build()
            .writer();
    private static final CsvSchema SCHEMA = CsvSchema.emptySchema().withLineSeparator("\r\n");

    private final JsonGenerator csv;
    private final String batch;
    private final SheetLayout layout;
    private final Set<String> fields = new LinkedHashSet<>();
    private final boolean bom;
    private final boolean fromJson;
    private final Supplier<List<Item>> sampleIfEmpty;
    private boolean begun;

    /**
     * Writes nothing yet.
     *
     * @param layout how the batch was read. If it has no columns, they are the fields of the first items written.
     * @param sampleIfEmpty the items to take the fields from if there are none to write
     */
    public CsvExport(
            OutputStream out, Style style, String batch, SheetLayout layout, Supplier<List<Item>> sampleIfEmpty) {
        this.batch = batch;
        this.layout = layout;
        this.sampleIfEmpty = sampleIfEmpty;
        // A JSON string can hold half a surrogate pair, which UTF-8 cannot encode.
        csv = CSV.with(SCHEMA.withColumnSeparator(style.delimiter()))
                .createGenerator(new OutputStreamWriter(
                        out,
                        UTF_8.newEncoder()
                                .onMalformedInput(CodingErrorAction.REPLACE)
                                .replaceWith("\uFFFD".getBytes(UTF_8))));
        bom = style.bom();
        fromJson = layout.columns() == null;
        fields.addAll(Objects.requireNonNullElse(layout.columns(), List.of()));
    }

    /** Whether the text begins with the header of an export. */
    static boolean begins(String text) {
        String header = text.lines().findFirst().orElse("");
        return header.contains(STATE) && header.contains(INDEX);
    }

    static boolean isOwnColumn(String name) {
        return name.equals(ITEM)
                || name.equals(BATCH)
                || RESULT.stream().anyMatch(column -> column.name().equals(name));
    }

    public void write(List<Item> items) {
        if (!begun) {
            begun = true;
            writeHeader(items);
        }
        for (Item item : items) {
            Input input = Input.of(item.item());
            List<String> cells = fields.stream()
                    .map(field -> asUploaded(field, input.cells().getOrDefault(field, "")))
                    .toList();
            boolean fits = input.complete() && fields.containsAll(input.cells().keySet());
            writeRow(
                    cells,
                    batch,
                    fits ? "" : item.item().toString(),
                    column -> Objects.toString(column.value().apply(item), ""));
        }
        csv.flush();
    }

    /** A replaced item stays {@code failed}, so without a word of its successor a reader might pay it by hand. */
    private static @Nullable String note(Item item) {
        Item.Successor next = item.replacedBy();
        if (next == null) {
            return item.note();
        }
        String successor = next.batch() == null
                ? "an item of another pool"
                : "item %s of batch %s".formatted(next.index(), next.batch());
        return "Replaced by " + successor + ", which may have been applied."
                + (item.note() == null ? "" : " " + item.note());
    }

    /** Items hold numbers with a point, so this puts back the comma that their file had. */
    private String asUploaded(String field, String cell) {
        return Character.valueOf(',').equals(layout.decimalOf(field)) ? cell.replace('.', ',') : cell;
    }

    private void writeHeader(List<Item> first) {
        if (bom) {
            csv.writeRaw(UploadText.BOM);
        }
        if (fromJson) {
            inferFields(first.isEmpty() ? sampleIfEmpty.get() : first);
        }
        Set<String> taken = new HashSet<>(fields);
        writeRow(fields.stream().map(field -> distinct(field, taken)).toList(), BATCH, ITEM, ResultColumn::name);
    }

    private void writeRow(
            Collection<String> input, String batchId, String wholeItem, Function<ResultColumn, String> result) {
        csv.writeStartArray();
        input.forEach(this::writeCell);
        if (fields.isEmpty()) {
            writeCell(wholeItem);
        }
        RESULT.forEach(column -> writeCell(result.apply(column)));
        writeCell(batchId);
        if (fromJson && !fields.isEmpty()) {
            writeCell(wholeItem);
        }
        csv.writeEndArray();
    }

    private void writeCell(String cell) {
        csv.writeString(Formulas.guard(cell));
    }

    /** Prefixes "input_" to an input column that has the name of a result column. */
    private static String distinct(String field, Set<String> taken) {
        String name = field;
        if (isOwnColumn(field)) {
            while (!taken.add(name)) {
                name = "input_" + name;
            }
        }
        return name;
    }

    private void inferFields(List<Item> sample) {
        sample.stream()
                .flatMap(item -> Input.of(item.item()).cells().keySet().stream())
                .filter(name -> !name.isBlank() && name.length() <= LONGEST_INFERRED_NAME)
                .distinct()
                .limit(MOST_INFERRED_COLUMNS)
                .forEachOrdered(fields::add);
    }

    private static String cell(JsonView output) {
        return output.isNull() ? "" : output.text();
    }

    /**
     * An item's fields as cells: a string's content, nothing for null, and any other value as it was written.
     *
     * @param complete false if the item is not an object, or repeats a key
     */
    record Input(Map<String, String> cells, boolean complete) {
        /** Reads characters, since {@link JsonView} refuses a key that has half of a surrogate pair. */
        static Input of(Json item) {
            Map<String, String> cells = new LinkedHashMap<>();
            try (VerbatimReader json = new VerbatimReader(JSON, new StringReader(item.toString()))) {
                if (json.next() != JsonToken.START_OBJECT) {
                    return new Input(cells, false);
                }
                boolean complete = true;
                for (JsonToken token = json.next(); token != JsonToken.END_OBJECT; token = json.next()) {
                    String value = json.value();
                    String cell = token == JsonToken.VALUE_STRING ? json.string() : value.equals("null") ? "" : value;
                    complete &= cells.put(json.name(), cell) == null;
                }
                return new Input(cells, complete);
            }
        }
    }
}
