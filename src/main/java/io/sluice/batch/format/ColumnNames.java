package io.sluice.batch.format;

import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;

/** The cells of a row, taken as the names of columns. */
final class ColumnNames {
    private final List<String> names = new ArrayList<>();
    private final List<String> folded;

    /** A column that has no name is called by its place, such as {@code column4}. */
    ColumnNames(Row row) {
        row.cells().subList(0, row.width()).forEach(cell -> names.add(Spaces.strip(cell)));
        Set<String> taken = new HashSet<>(names);
        if (isExport()) {
            names.replaceAll(Formulas::undoGuard);
        }
        for (int column = 0; column < names.size(); column++) {
            if (names.get(column).isEmpty()) {
                String name = "column" + (column + 1);
                while (taken.contains(name)) {
                    name += "_";
                }
                names.set(column, name);
            }
        }
        folded = names.stream().map(ColumnNames::fold).toList();
    }

    int size() {
        return names.size();
    }

    String get(int column) {
        return names.get(column);
    }

    /** The column with exactly this name, or -1. */
    int indexOf(String name) {
        return names.indexOf(name);
    }

    /** The column with exactly this name, or else all that have it in another letter case. */
    List<Integer> matching(String name) {
        int exact = names.indexOf(name);
        if (exact >= 0) {
            return List.of(exact);
        }
        String wanted = fold(name);
        return IntStream.range(0, names.size())
                .filter(column -> folded.get(column).equals(wanted))
                .boxed()
                .toList();
    }

    List<String> missing(List<String> wanted) {
        return wanted.stream().filter(name -> matching(name).isEmpty()).toList();
    }

    /** Whether Sluice wrote this header. */
    boolean isExport() {
        return names.contains(CsvExport.STATE) && names.contains(CsvExport.INDEX);
    }

    /** A Mac may write an accent as a character of its own, which looks the same. */
    private static String fold(String name) {
        return Normalizer.normalize(Spaces.strip(name), Normalizer.Form.NFC).toLowerCase(Locale.ROOT);
    }
}
