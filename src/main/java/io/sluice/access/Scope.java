package io.sluice.access;

import io.sluice.common.EnumNames;
import java.util.Arrays;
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
        return EnumNames.of(this);
    }
}
