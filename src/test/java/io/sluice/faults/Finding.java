package io.sluice.faults;

import java.util.List;

/**
 * A broken promise.
 *
 * @param at when it showed, as {@link System#nanoTime()}
 * @param clues the references, batch ids, fences or names under which the records have more about it
 */
public record Finding(String text, long at, List<String> clues) {
    public Finding(String text, long at, String... clues) {
        this(text, at, List.of(clues));
    }
}
