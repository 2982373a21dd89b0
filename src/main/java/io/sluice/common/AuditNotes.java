package io.sluice.common;

import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a request's line in the audit log says besides its method and path. Kept by the thread that serves it. */
public final class AuditNotes implements AutoCloseable {
    private static final ThreadLocal<AuditNotes> CURRENT = new ThreadLocal<>();

    private final Set<String> notes = new LinkedHashSet<>();

    private AuditNotes() {}

    public static AuditNotes open() {
        AuditNotes opened = new AuditNotes();
        CURRENT.set(opened);
        return opened;
    }

    /** Does nothing outside an audited request. A note must hold no secret and no line break. */
    public static void add(String note) {
        AuditNotes current = CURRENT.get();
        if (current != null) {
            current.notes.add(note);
        }
    }

    /** Wraps the work so that its notes go to this thread's request, whichever thread runs it. */
    static <T extends @Nullable Object, E extends Exception> LongWork.Work<T, E> following(LongWork.Work<T, E> work) {
        AuditNotes current = CURRENT.get();
        return () -> {
            CURRENT.set(current);
            try {
                return work.call();
            } finally {
                CURRENT.remove();
            }
        };
    }

    public Collection<String> all() {
        return notes;
    }

    @Override
    public void close() {
        CURRENT.remove();
    }
}
