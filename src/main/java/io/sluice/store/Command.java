package io.sluice.store;

import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One change to the store. It runs on the writer's thread, in a transaction shared with other commands, and sees all
 * that came before it on every replica.
 *
 * <p>It may run again after a rollback, so its only effects go through the {@link Tx}. Throwing undoes it, but makes
 * its neighbours run again: on a hot path, return a refusal instead.
 */
@FunctionalInterface
public interface Command<T extends @Nullable Object> {
    /** Runs for all the commands of a commit before any {@link #apply}, so that one query can load their rows. */
    default void announce(Tx tx) {}

    T apply(Tx tx);

    /**
     * The shortcuts that this command allows. One that allows any must also call {@link Tx#noteOthersRows} where that
     * applies.
     */
    default Set<Shortcut> shortcuts() {
        return Set.of();
    }

    static <T extends @Nullable Object> Command<T> of(Consumer<Tx> announce, Function<Tx, T> apply) {
        return of(Set.of(), announce, apply);
    }

    static <T extends @Nullable Object> Command<T> of(
            Set<Shortcut> shortcuts, Consumer<Tx> announce, Function<Tx, T> apply) {
        return new Command<T>() {
            @Override
            public Set<Shortcut> shortcuts() {
                return shortcuts;
            }

            @Override
            public void announce(Tx tx) {
                announce.accept(tx);
            }

            @Override
            public T apply(Tx tx) {
                return apply.apply(tx);
            }
        };
    }
}
