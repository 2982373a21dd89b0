package io.sluice.access;

import io.sluice.common.Caller;
import io.sluice.common.ErrorCode;
import io.sluice.common.Origin;
import io.sluice.common.Problem;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The holder of a token. Its scopes decide which endpoints it reaches, and its {@link Caller} which pools and keys. */
record Bearer(Set<Scope> scopes, Caller caller) {
    static final Bearer UNRESTRICTED = new Bearer(Set.of(Scope.ADMIN), Caller.UNRESTRICTED);

    static Bearer of(
            String name,
            Set<Scope> scopes,
            @Nullable List<String> pools,
            @Nullable List<String> lockPrefixes,
            Set<Origin> allowedTargets) {
        return new Bearer(
                scopes,
                new Caller(
                        name,
                        scopes.contains(Scope.ADMIN),
                        pools == null ? null : Collections.unmodifiableSet(new LinkedHashSet<>(pools)),
                        lockPrefixes == null ? null : List.copyOf(lockPrefixes),
                        allowedTargets));
    }

    static Problem unauthorized(String detail) {
        return new Problem(ErrorCode.UNAUTHORIZED, detail);
    }
}
