package io.sluice.store;

import java.util.Set;

/**
 * How one transaction is to run.
 *
 * @param broad whether it has a command that may change any row, so that other replicas forget what they remember
 */
record Plan(Set<Shortcut> shortcuts, boolean broad) {
    static final Plan PLAIN = new Plan(Set.of(), true);

    boolean takes(Shortcut shortcut) {
        return shortcuts.contains(shortcut);
    }
}
