package io.sluice.common;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Spells enum constants as the API does, in lower case with hyphens, in queries, metrics and messages. */
public final class EnumNames {
    private EnumNames() {}

    /** Throws a 400 {@link Problem} that names the parameter. */
    public static <E extends Enum<E>> E parse(String parameter, String word, Class<E> type) {
        for (E constant : type.getEnumConstants()) {
            if (of(constant).equals(word)) {
                return constant;
            }
        }
        throw Problem.badRequest("%s must be one of %s, not \"%s\".".formatted(parameter, all(type), word));
    }

    public static String of(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public static List<String> all(Class<?> enumType) {
        return Arrays.stream(enumType.getEnumConstants())
                .map(constant -> of((Enum<?>) constant))
                .toList();
    }
}
