package io.sluice.access;

import io.sluice.common.Origin;
import io.sluice.common.Problem;
import java.net.URI;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.util.Assert;

/**
 * The access settings other than tokens, which {@link TokenSettings} reads.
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

    /** A path is refused rather than dropped, as dropping it would allow more than was meant. */
    private static Origin origin(String target) {
        try {
            Assert.isTrue(target.matches("\\w+://[^/?#@]+/?"), "More than an origin");
            return Origin.of(URI.create(target));
        } catch (IllegalArgumentException | Problem e) {
            throw new FailureAnalyzedException(
                    "An entry of sluice.allowed-targets is not an origin.",
                    "Write each as https://bank.example or http://10.0.0.7:8000, with no path, user or wildcard.");
        }
    }
}
