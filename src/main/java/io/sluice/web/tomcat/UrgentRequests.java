package io.sluice.web.tomcat;

import io.sluice.web.tomcat.RequestPermits.Urgency;
import java.util.regex.Pattern;

/** Tells from a request's first line how urgent it is. That affects only its place in the wait, not its rights. */
final class UrgentRequests {
    private final Pattern probe;
    private final Pattern lease;

    UrgentRequests(String contextPath, String actuatorPath) {
        probe = Pattern.compile("(GET|HEAD) " + Pattern.quote(contextPath + actuatorPath + "/health") + "[/? ]");
        lease = Pattern.compile(
                "(PATCH|DELETE) " + Pattern.quote(contextPath) + "/(locks|lock-operations|pools/[^/? ]+/permits)[/? ]");
    }

    Urgency of(CharSequence beginning) {
        if (probe.matcher(beginning).lookingAt()) {
            return Urgency.INSTANT;
        }
        return lease.matcher(beginning).lookingAt() ? Urgency.LEASE : Urgency.ORDINARY;
    }
}
