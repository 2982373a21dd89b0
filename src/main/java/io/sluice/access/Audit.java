package io.sluice.access;

import io.sluice.common.AuditNotes;
import io.sluice.common.Caller;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpHeaders;

/**
 * Logs who changed what, for every write but the everyday ones: using a lock, and submitting a batch that needs no
 * admin's rights.
 */
final class Audit {
    private static final Logger log = LoggerFactory.getLogger("io.sluice.audit");

    private final Caller caller;
    private final boolean onlyWithNotes;
    private final AuditNotes notes = AuditNotes.open();

    private Audit(Caller caller, boolean onlyWithNotes) {
        this.caller = caller;
        this.onlyWithNotes = onlyWithNotes;
    }

    /** Null if the write is surely an everyday one. Otherwise it must be ended, on this thread. */
    static @Nullable Audit begin(Caller caller, Area area, String path, HttpServletRequest write) {
        boolean submission = path.equals("/batches");
        // Of the writes to a lock, only a forced release has a query. Without tokens, no rights stand out.
        boolean everyday =
                area == Area.LOCKS ? write.getQueryString() == null : submission && caller.equals(Caller.UNRESTRICTED);
        return everyday ? null : new Audit(caller, submission);
    }

    /** The URL stays encoded, so it cannot forge a line. Only an accepted DELETE's query surely has no secret. */
    void end(HttpServletRequest request, HttpServletResponse response) {
        notes.close();
        if (onlyWithNotes && notes.all().isEmpty()) {
            return;
        }
        int status = response.getStatus();
        String query = request.getQueryString();
        String created = response.getHeader(HttpHeaders.LOCATION);
        log.info(
                "{} from {}: {} {}{} answered {}{}{}",
                caller.name(),
                request.getRemoteAddr(),
                request.getMethod(),
                request.getRequestURI(),
                query != null && status < 300 && request.getMethod().equals("DELETE") ? "?" + query : "",
                status,
                created == null ? "" : " " + created,
                notes.all().isEmpty() ? "" : " " + notes.all());
    }
}
