package io.sluice.batch.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.common.EnumNames;
import io.sluice.json.Json;
import io.sluice.json.JsonView;
import io.sluice.queue.Item;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.nio.charset.CodingErrorAction;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.dataformat.csv.CsvMapper;
import tools.jackson.dataformat.csv.CsvSchema;
import tools.jackson.dataformat.csv.CsvWriteFeature;

/** Writes items as rows: the input's columns, then the result's. */
public final class CsvExport {
    static final String STATE = "sluice_state";
    static final String INDEX = "sluice_index";

    /** The column for an item that does not fit the input's columns, such as an array. It holds the item as JSON. */
    static final String ITEM = "sluice_item";

    private record Column(String name, Function<Item, @Nullable Object> value) {}

    private static final List<Column> RESULT = List.of(
            new Column(STATE, item -> EnumNames.of(item.state())),
            new Column(INDEX, Item::index),
            new Column("sluice_attempts", Item::attempts),
            new Column("sluice_status", Item::status),
            new Column("sluice_output", item -> item.output() == null ? null : cell(JsonView.of(item.output()))),
            new Column("sluice_truncated", item -> item.truncated() ? "true" : null),
            new Column("sluice_error", Item::error),
            new Column("sluice_note", Item::note),
            new Column("sluice_started_at", Item::startedAt),
            new Column("sluice_finished_at", Item::finishedAt));

    private static final int MOST_INFERRED_COLUMNS = 1_000;
    private static final int LONGEST_INFERRED_NAME = 200;
    private static final ObjectWriter CSV = CsvMapper.builder()
            .enable(CsvWriteFeature.STRICT_CHECK_FOR_QUOTING)
            .build()
            .writer(CsvSchema.emptySchema().withLineSeparator("\r\n"));

    private final JsonGenerator csv;
    private final Set<String> fields = new LinkedHashSet<>();
    private final boolean fromJson;
    private final Supplier<List<Item>> sampleIfEmpty;
    private boolean begun;

    /**
     * Writes nothing yet.
     *
     * @param columns those of the CSV file that the items came from; if null, the fields of the first items written
     * @param sampleIfEmpty the items to take the fields from if there are none to write
     */
    public CsvExport(OutputStream out, @Nullable Json columns, Supplier<List<Item>> sampleIfEmpty) {
        this.sampleIfEmpty = sampleIfEmpty;
        // A JSON string can hold half a surrogate pair, which UTF-8 cannot encode.
        csv = CSV.createGenerator(new OutputStreamWriter(
                out,
                UTF_8.newEncoder().onMalformedInput(CodingErrorAction.REPLACE).replaceWith("\uFFFD".getBytes(UTF_8))));
        fromJson = columns == null;
        if (columns != null) {
            fields.addAll(List.of(JsonMapper.shared().readValue(columns.bytes(), String[].class)));
        }
    }

    static boolean isOwnColumn(String name) {
        return name.equals(ITEM)
                || RESULT.stream().anyMatch(column -> column.name().equals(name));
    }

    public void write(List<Item> items) {
        if (!begun) {
            begun = true;
            writeHeader(items);
        }
        for (Item item : items) {
            JsonView input = JsonView.of(item.item());
            Map<String, JsonView> values = fieldsOf(input);
            List<String> cells =
                    fields.stream().map(values::get).map(CsvExport::cell).toList();
            boolean fits = input.isObject()
                    && fields.containsAll(values.keySet())
                    && values.values().stream().noneMatch(JsonView::isAmbiguous);
            writeRow(
                    cells,
                    fits ? "" : input.json(),
                    column -> Objects.toString(column.value().apply(item), ""));
        }
        csv.flush();
    }

    private void writeHeader(List<Item> first) {
        if (fromJson) {
            inferFields(first.isEmpty() ? sampleIfEmpty.get() : first);
        }
        Set<String> taken = new HashSet<>(fields);
        writeRow(fields.stream().map(field -> distinct(field, taken)).toList(), ITEM, Column::name);
    }

    private void writeRow(Collection<String> input, String wholeItem, Function<Column, String> result) {
        csv.writeStartArray();
        input.forEach(this::writeCell);
        if (fields.isEmpty()) {
            writeCell(wholeItem);
        }
        RESULT.forEach(column -> writeCell(result.apply(column)));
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
                .flatMap(item -> fieldsOf(JsonView.of(item.item())).keySet().stream())
                .filter(name -> !name.isBlank() && name.length() <= LONGEST_INFERRED_NAME)
                .distinct()
                .limit(MOST_INFERRED_COLUMNS)
                .forEachOrdered(fields::add);
    }

    private static String cell(@Nullable JsonView value) {
        return value == null || value.isNull() ? "" : value.text();
    }

    private static Map<String, JsonView> fieldsOf(JsonView item) {
        return item.isObject() ? item.members() : Map.of();
    }
}
