package io.sluice.batch.format;

import static io.sluice.batch.format.Refusals.atLine;

import io.sluice.common.EnumNames;
import io.sluice.common.Problem;
import io.sluice.queue.ItemState;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Refuses an export that has lost a column by which it is known, since as a plain file it would pay every row. */
record PartialExport(Header header, int stateColumn) {
    private static final List<String> STATES =
            Stream.of(ItemState.values()).map(EnumNames::of).toList();

    /** For a header that is not an export's. Returns null unless only the rows can tell. */
    static @Nullable PartialExport of(Header header) {
        ColumnNames names = header.names();
        List<Integer> own = IntStream.range(0, names.size())
                .filter(column -> CsvExport.isOwnColumn(names.get(column).toLowerCase(Locale.ROOT)))
                .boxed()
                .toList();
        if (own.isEmpty()) {
            return null;
        } else if (own.equals(names.matching(CsvExport.STATE))) {
            return new PartialExport(header, own.getFirst());
        }
        throw refusal(header, own.getFirst());
    }

    /** A lone {@code sluice_state} may be the file's own column, unless it holds an item's state. */
    void check(Row row) {
        if (STATES.contains(Spaces.strip(row.cell(stateColumn)).toLowerCase(Locale.ROOT))) {
            throw refusal(header, stateColumn);
        }
    }

    private static Problem refusal(Header header, int column) {
        List<String> missing = Stream.of(CsvExport.STATE, CsvExport.INDEX)
                .filter(name -> header.names().indexOf(name) < 0)
                .toList();
        return atLine(
                header.row().line(),
                ("has an export's column %s but no %s, so rows that were applied could be applied again. Export it"
                                + " again, and keep sluice_state, sluice_index and sluice_batch. To send every row as a"
                                + " new item, remove all the sluice_ columns.")
                        .formatted(header.names().get(column), String.join(" or ", missing)));
    }
}
