package io.sluice.testing;

/** The two engines. A contract test is a {@code @ParameterizedClass} over this enum. */
public enum StoreKind {
    SQLITE,
    POSTGRES
}
