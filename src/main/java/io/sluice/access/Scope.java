package io.sluice.access;

import io.sluice.common.EnumNames;

enum Scope {
    READ,
    LOCKS,
    BATCHES,
    ADMIN;

    @Override
    public String toString() {
        return EnumNames.of(this);
    }
}
