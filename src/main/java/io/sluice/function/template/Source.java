package io.sluice.function.template;

import java.util.Locale;

/** Where a placeholder's value comes from. */
public enum Source {
    ITEM,
    SECRET,
    /** A part of the request that is being made, such as its timestamp. */
    REQUEST,
    /** The answer to the call that an inquiry asks about. */
    ANSWER;

    String prefix() {
        return this == ITEM ? "field:" : name().toLowerCase(Locale.ROOT) + ":";
    }
}
