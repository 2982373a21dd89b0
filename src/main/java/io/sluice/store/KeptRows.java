package io.sluice.store;

/** All the rows that belong to one name, such as a lock's key, in a form that never changes. See {@link Tx#kept}. */
public interface KeptRows {
    int count();
}
