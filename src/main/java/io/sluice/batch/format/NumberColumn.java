package io.sluice.batch.format;

import static io.sluice.batch.format.Refusals.atLine;
import static io.sluice.batch.format.Refusals.quoted;
import static java.util.Objects.requireNonNull;

import io.sluice.common.Problem;
import org.jspecify.annotations.Nullable;

/**
 * Reads one column's numbers. A value such as 1,250 means a thousand times more with one decimal mark than with the
 * other, so it is read only once the caller, or another value in the column, has settled the mark.
 */
final class NumberColumn {
    private record Sighting(long line, String text) {}

    private final String name;
    private final boolean commaSeparated;
    private @Nullable Character mark;
    private boolean hasFractions;

    /** The value that settled the mark; null if the caller did. */
    private @Nullable Sighting settledBy;

    private @Nullable Sighting firstUnsettled;

    /** A value such as 1.250 that was read with a point only because the file is comma-separated. */
    private @Nullable Sighting takenAsPoint;

    NumberColumn(String name, @Nullable Character givenMark, boolean commaSeparated) {
        this.name = name;
        this.commaSeparated = commaSeparated;
        mark = givenMark;
    }

    /**
     * The value as JSON writes it, or null if a later value has yet to settle the mark.
     *
     * @param batchMark for a row of an export, the mark with which its batch was read
     */
    @Nullable
    String read(long line, String text, Numeral number, @Nullable Character batchMark) {
        String withPoint = number.withPoint();
        String withComma = number.withComma();
        if (withPoint == null || withComma == null) {
            settle(withPoint == null ? ',' : '.', line, text);
        } else if (withPoint.equals(withComma)) {
            hasFractions |= withPoint.indexOf('.') >= 0;
            return withPoint;
        } else if (batchMark != null) {
            settle(batchMark, line, text);
        } else if (commaSeparated && text.indexOf('.') >= 0 && (mark == null || settledBy != null)) {
            takenAsPoint = takenAsPoint == null ? new Sighting(line, text) : takenAsPoint;
            requireOneMark();
            hasFractions = true;
            return withPoint;
        }
        if (mark == null && firstUnsettled == null) {
            firstUnsettled = new Sighting(line, text);
        }
        return mark == null ? null : number.with(mark);
    }

    /** Refuses the column if a value still waits for its mark. */
    void finish() {
        if (mark == null && firstUnsettled != null) {
            Numeral number = Numeral.of(firstUnsettled.text());
            throw atLine(
                            firstUnsettled.line(),
                            ("has %s in the column %s, which is %s with a decimal point and %s with a decimal comma."
                                            + " Say which with ?decimal=. or ?decimal=, or in the pool's file.decimal.")
                                    .formatted(
                                            quoted(firstUnsettled.text()),
                                            quoted(name),
                                            number.withPoint(),
                                            number.withComma()))
                    .offering("decimal=.", "decimal=,");
        }
    }

    /** Once the column is finished, reads a value for which {@link #read} gave null. */
    String readSettled(String text) {
        return requireNonNull(Numeral.of(text).with(requireNonNull(mark)));
    }

    /** The mark with which to write the column in an export; null if it has only whole numbers and nobody said. */
    @Nullable
    Character mark() {
        return mark == null && hasFractions ? Character.valueOf('.') : mark;
    }

    private void settle(char needed, long line, String text) {
        if (mark == null) {
            mark = needed;
            settledBy = new Sighting(line, text);
            requireOneMark();
        } else if (mark != needed) {
            throw settledBy != null
                    ? mixed(new Sighting(line, text), settledBy, "Write all its numbers in one way.")
                    : atLine(
                                    line,
                                    ("has %s in the column %s, which does not fit the decimal mark \"%c\" that was"
                                                    + " given. Add ?decimal=%c if the whole file is written so.")
                                            .formatted(quoted(text), quoted(name), mark, needed))
                            .offering("decimal=" + needed);
        }
    }

    private void requireOneMark() {
        if (takenAsPoint != null && settledBy != null && Character.valueOf(',').equals(mark)) {
            throw mixed(takenAsPoint, settledBy, "If its points set thousands apart, add ?decimal=, to say so.")
                    .offering("decimal=,");
        }
    }

    private Problem mixed(Sighting one, Sighting other, String advice) {
        return atLine(
                one.line(),
                "has %s and line %d has %s, so the column %s mixes decimal points and decimal commas. %s"
                        .formatted(quoted(one.text()), other.line(), quoted(other.text()), quoted(name), advice));
    }
}
