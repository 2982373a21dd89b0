package io.sluice.store;

/** Ends a transaction whose {@link Shortcut} was not safe. Nothing of it has been committed. */
final class StartOver extends RuntimeException {
    final Shortcut without;

    StartOver(Shortcut without) {
        super(without.name(), null, false, false);
        this.without = without;
    }
}
