package io.sluice.access;

import io.sluice.common.Origin;
import io.sluice.common.Problem;
import java.net.URI;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.diagnostics.FailureAnalyzedException;

/**
 * The access settings, but for the tokens.
 *
 * @param open lets Sluice listen on any address without tokens
 * @param allowedTargets the origins that a caller without the admin scope may name in a function or a callback
 */
@ConfigurationProperties("sluice")
record AccessSettings(
        @DefaultValue("false") boolean open, @DefaultValue List<String> allowedTargets) {

    Set<Origin> allowedOrigins() {
        return allowedTargets.stream().map(AccessSettings::origin).collect(Collectors.toUnmodifiableSet());
    }

    private static Origin origin(String target) {
        Origin origin = parse(target);
        if (origin == null) {
            throw new FailureAnalyzedException(
                    "An entry of sluice.allowed-targets is not an origin.",
                    "Write each as https://bank.example or http://10.0.0.7:8000, with no path, user or wildcard.");
        }
        return origin;
    }

    /** A path is refused rather than dropped, as dropping it would allow more than was meant. */
    private static @Nullable Origin parse(String target) {
        try {
            return target.matches("\\w+://[^/?#@]+/?") ? Origin.of(URI.create(target)) : null;
        } catch (IllegalArgumentException | Problem e) {
            return null;
        }
    }
}
