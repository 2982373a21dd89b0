package io.sluice.store;

import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;

/** Leaves a shortcut out for a while when it keeps failing, since each failure costs more than a success saves. */
final class ShortcutPolicy {
    private static final int LONGEST_PAUSE = 127;

    private final Map<Shortcut, Pause> pauses = new EnumMap<>(Shortcut.class);

    /** Both are counted in transactions that could have taken the shortcut. */
    private static final class Pause {
        int left;
        int next;
    }

    /** Those of the allowed shortcuts that the next transaction should try. */
    Set<Shortcut> choose(Set<Shortcut> allowed) {
        Set<Shortcut> chosen = EnumSet.noneOf(Shortcut.class);
        for (Shortcut shortcut : allowed) {
            Pause pause = pause(shortcut);
            if (pause.left == 0) {
                chosen.add(shortcut);
            } else {
                pause.left--;
            }
        }
        return chosen;
    }

    void succeeded(Shortcut shortcut) {
        pause(shortcut).next /= 2;
    }

    void failed(Shortcut shortcut) {
        Pause pause = pause(shortcut);
        // One more, for the transaction that is about to start over.
        pause.left = pause.next + 1;
        pause.next = Math.min(2 * pause.next + 1, LONGEST_PAUSE);
    }

    private Pause pause(Shortcut shortcut) {
        return pauses.computeIfAbsent(shortcut, _ -> new Pause());
    }
}
