package io.sluice.common;

import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Set;

/** What a request's line in the audit log says besides its method and path. Kept by the thread that serves it. */
public final class AuditNotes implements AutoCloseable {
    static final ThreadLocal<AuditNotes> CURRENT = new ThreadLocal<>();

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

    public Collection<String> all() {
        return notes;
    }

    @Override
    public void close() {
        CURRENT.remove();
    }
}
