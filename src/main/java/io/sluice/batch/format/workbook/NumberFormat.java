package io.sluice.batch.format.workbook;

import io.sluice.batch.format.Row.Shown;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The format of a number that is no date.
 *
 * @param literalZeros those that it puts before every number
 * @param hidesMinus whether it shows a negative number just as a positive one
 */
record NumberFormat(String literalZeros, List<Choice> choices, boolean hidesMinus) implements CellFormat {
    private static final Pattern SECTION = Pattern.compile("(?s)(?:^|;)((?:\"[^\"]*+\"|[\\\\_*].|[^;])*+)");
    private static final Pattern CONDITION = Pattern.compile("\\[([<>=]{1,2}) *(-?[0-9]+(?:\\.[0-9]+)?)]");

    /** Binary noise fills a value's digits, which a fraction that somebody typed does not. */
    private static final int NOISY_PRECISION = 12;

    /** Noise is below a hundred-thousandth of a cent, and far below the last digit that is shown. */
    private static final int NOISE_DECIMALS = 7;

    private static final int NOISE_GAP = 4;

    record Choice(Predicate<BigDecimal> applies, NumberSection section) {}

    static NumberFormat of(String code) {
        List<String> sections =
                SECTION.matcher(code).results().map(found -> found.group(1)).toList();
        List<Choice> choices = new ArrayList<>();
        for (String section : sections.subList(0, Math.min(3, sections.size()))) {
            choices.add(new Choice(condition(section, choices.size(), sections.size()), NumberSection.of(section)));
        }
        return new NumberFormat(
                code.replaceFirst("(?s)^((?:\"0+\"|\\\\0)*+).*", "$1").replaceAll("[^0]", ""),
                choices,
                sections.size() > 1 && sections.get(0).equals(sections.get(1)));
    }

    /** Without a condition of its own, the first section is for numbers from zero up, and the second for negatives. */
    private static Predicate<BigDecimal> condition(String section, int index, int count) {
        Matcher condition = CONDITION.matcher(section);
        if (!condition.find()) {
            return value -> index == 0 ? value.signum() >= 0 : count < 3 || value.signum() < 0;
        }
        String relation = condition.group(1);
        BigDecimal bound = new BigDecimal(condition.group(2));
        return value -> relation.indexOf("<=>".charAt(value.subtract(bound).signum() + 1)) >= 0;
    }

    /** The value as it is shown, if only the noise of a formula such as {@code 4321.1-4300} sets the two apart. */
    BigDecimal withoutNoise(BigDecimal value) {
        if (value.precision() < NOISY_PRECISION) {
            return value;
        }
        NumberSection section = section(value);
        BigDecimal shown =
                value.setScale(section.decimals(), RoundingMode.HALF_UP).stripTrailingZeros();
        // General shows a tiny number with an exponent, and not as zero.
        boolean exponent =
                section.scientific() || (shown.signum() == 0 && section.decimals() >= NumberSection.GENERAL_DECIMALS);
        BigDecimal noise = BigDecimal.ONE.movePointLeft(Math.max(NOISE_DECIMALS, shown.scale() + NOISE_GAP));
        return !exponent && value.subtract(shown).abs().compareTo(noise) < 0 ? shown : value;
    }

    String withLeadingZeros(BigDecimal value, String digits) {
        int missing = section(value).leastWhole() - Math.max(1, value.precision() - value.scale());
        if (missing <= 0 && literalZeros.isEmpty()) {
            return digits;
        }
        return (value.signum() < 0 ? "-" : "")
                + literalZeros
                + "0".repeat(Math.max(0, missing))
                + value.abs().toPlainString();
    }

    /** The value must have no trailing zeros. */
    Shown shows(BigDecimal value) {
        NumberSection section = section(value);
        if (value.signum() == 0) {
            return Shown.AS_STORED;
        }
        if ((section.scientific() ? value.precision() - 1 : value.scale()) > section.decimals()) {
            return Shown.ROUNDED;
        }
        boolean wrongSign = value.signum() > 0 ? section.minus() : hidesMinus;
        return section.misleads() || wrongSign ? Shown.AS_ANOTHER_NUMBER : Shown.AS_STORED;
    }

    boolean makesId(BigDecimal value) {
        return value.signum() > 0 && value.scale() <= 0 && section(value).makesId();
    }

    private NumberSection section(BigDecimal value) {
        for (Choice choice : choices) {
            if (choice.applies().test(value)) {
                return choice.section();
            }
        }
        return choices.getLast().section();
    }
}
