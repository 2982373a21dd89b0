package io.sluice.batch;

import io.sluice.web.Problem;
import java.util.Arrays;
import java.util.Locale;

/** Reads enums from a query, spelled as in JSON. */
final class Words {
    private Words() {}

    static <E extends Enum<E>> E parse(String parameter, String word, Class<E> type) {
        for (E constant : type.getEnumConstants()) {
            if (of(constant).equals(word)) {
                return constant;
            }
        }
        throw Problem.badRequest("%s must be one of %s, not \"%s\"."
                .formatted(
                        parameter,
                        Arrays.stream(type.getEnumConstants()).map(Words::of).toList(),
                        word));
    }

    static String of(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
