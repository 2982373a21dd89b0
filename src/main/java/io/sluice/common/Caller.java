package io.sluice.common;

import java.net.URI;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Who is asking, and what they may touch. A controller gets it by declaring a parameter of this type.
 *
 * @param name the token's name, for the log
 * @param pools the pools it may see and use; null for all
 * @param lockPrefixes the beginnings of the keys it may see and use; null for all
 * @param allowedTargets the origins that it may name without being admin
 */
public record Caller(
        String name,
        boolean admin,
        @Nullable Set<String> pools,
        @Nullable List<String> lockPrefixes,
        Set<Origin> allowedTargets) {

    /** The request attribute in which access control leaves the caller. */
    public static final String ATTRIBUTE = Caller.class.getName();

    /** Every caller, when no tokens are set; also Sluice's own configuration. */
    public static final Caller UNRESTRICTED = new Caller("anonymous", true, null, null, Set.of());

    /** Also notes the action in the audit log, so it must hold no secret. */
    public void requireAdmin(String action) {
        if (!admin) {
            throw Problem.forbidden(action + " needs a token with the admin scope.");
        }
        AuditNotes.add(action);
    }

    public boolean mayUsePool(String pool) {
        return pools == null || pools.contains(pool);
    }

    public void requirePool(String pool) {
        if (!mayUsePool(pool)) {
            throw Problem.forbidden("This token may use only the pools " + pools + ".");
        }
    }

    public boolean mayUseLock(String key) {
        return lockPrefixes == null || lockPrefixes.stream().anyMatch(key::startsWith);
    }

    public void requireLock(String key) {
        if (!mayUseLock(key)) {
            throw Problem.forbidden("This token may use only keys that begin with one of " + lockPrefixes + ".");
        }
    }

    public void requireTarget(URI url) {
        Origin origin = Origin.of(url);
        if (allowedTargets.contains(origin)) {
            return;
        }
        if (!admin) {
            throw Problem.forbidden(origin + " is not in sluice.allowed-targets. Ask an admin to add it,"
                    + " or to put the function on a pool.");
        }
        AuditNotes.add("calls to " + origin);
    }
}
