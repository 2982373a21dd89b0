package io.sluice.access;

import io.sluice.web.Caller;
import jakarta.servlet.http.HttpServletRequest;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs who changed what, for every write but the everyday ones: using a lock and submitting a batch. */
final class Audit {
    private static final Logger log = LoggerFactory.getLogger("io.sluice.audit");

    private Audit() {}

    static boolean covers(Area area, String path, HttpServletRequest write) {
        // Of the writes to a lock, only a forced release has a query.
        return area == Area.LOCKS ? write.getQueryString() != null : !path.equals("/batches");
    }

    /** The URL stays encoded, so it cannot forge a line. Only an accepted DELETE's query surely has no secret. */
    static void record(Caller caller, HttpServletRequest request, int status) {
        String query = request.getQueryString();
        log.info(
                "{} from {}: {} {}{} answered {}",
                caller.name(),
                request.getRemoteAddr(),
                request.getMethod(),
                request.getRequestURI(),
                query != null && status < 300 && request.getMethod().equals("DELETE") ? "?" + query : "",
                status);
    }
}
