package io.sluice.access;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

enum Scope {
    READ,
    LOCKS,
    BATCHES,
    ADMIN;

    static Optional<Scope> named(String name) {
        return Arrays.stream(values())
                .filter(scope -> scope.toString().equals(name))
                .findFirst();
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
