package io.sluice.access;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.sluice.access.TokenAuthenticator.StaticToken;
import io.sluice.common.EnumNames;
import io.sluice.common.Origin;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName.Form;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.core.env.Environment;

/**
 * Reads one {@code sluice.tokens.<name>}. {@code @ConfigurationProperties} would overlook a misspelt limit in an
 * environment variable, and would print the secret in its error messages.
 */
final class TokenSettings {
    private static final ConfigurationPropertyName ROOT = ConfigurationPropertyName.of("sluice.tokens");
    private static final int NAME = ROOT.getNumberOfElements();
    private static final Set<String> KEYS = Set.of("secret", "scopes", "pools", "lockprefixes");
    private static final int SHORTEST_SECRET = 16;
    private static final int FEWEST_DIFFERENT_CHARACTERS = 5;
    private static final String MAKE_SECRET = "Set it to the output of \"openssl rand -hex 32\".";

    private final Binder binder;
    private final ConfigurationPropertyName path;
    private final Set<String> keysGiven = new HashSet<>();

    private TokenSettings(Binder binder, ConfigurationPropertyName path) {
        this.binder = binder;
        this.path = path;
    }

    static List<StaticToken> read(Environment environment, Set<Origin> allowedTargets) {
        List<StaticToken> tokens = new ArrayList<>();
        Map<String, TokenSettings> bySecret = new HashMap<>();
        for (TokenSettings token : find(environment)) {
            String secret = token.secret();
            TokenSettings twin = bySecret.put(secret, token);
            if (twin != null) {
                throw token.refusal("secret", "is the same as that of " + twin.path, MAKE_SECRET);
            }
            tokens.add(new StaticToken(secret.getBytes(ISO_8859_1), token.bearer(allowedTargets)));
        }
        return List.copyOf(tokens);
    }

    private static Iterable<TokenSettings> find(Environment environment) {
        Binder binder = Binder.get(environment);
        Map<ConfigurationPropertyName, TokenSettings> found = new TreeMap<>();
        for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
            if (source instanceof IterableConfigurationPropertySource settings) {
                for (ConfigurationPropertyName setting : settings.filter(ROOT::isAncestorOf)) {
                    found.computeIfAbsent(setting.chop(NAME + 1), path -> new TokenSettings(binder, path))
                            .note(setting);
                }
            }
        }
        return found.values();
    }

    private void note(ConfigurationPropertyName setting) {
        int end = setting.getNumberOfElements() - (setting.isLastElementIndexed() ? 1 : 0);
        // In the environment, LOCK_PREFIXES arrives as two elements.
        StringBuilder key = new StringBuilder();
        for (int i = NAME + 1; i < end; i++) {
            key.append(setting.getElement(i, Form.UNIFORM));
        }
        if (!KEYS.contains(key.toString())) {
            throw new FailureAnalyzedException(
                    setting + " is not a setting.",
                    "Under sluice.tokens.<name>, set secret, scopes, pools or lock-prefixes."
                            + " In the environment, a name cannot contain an underscore.");
        }
        keysGiven.add(key.toString());
    }

    private String secret() {
        String secret = binder.bind(path.append("secret"), Bindable.of(String.class))
                .orElseGet(() -> "")
                .strip();
        if (secret.contains("${")) {
            throw refusal("secret", "has a ${...} that cannot be resolved", "Set the variable that it names.");
        }
        if (secret.length() < SHORTEST_SECRET || secret.chars().distinct().count() < FEWEST_DIFFERENT_CHARACTERS) {
            String fault = "is missing or too weak: it needs at least %d characters, %d of them different"
                    .formatted(SHORTEST_SECRET, FEWEST_DIFFERENT_CHARACTERS);
            throw refusal("secret", fault, MAKE_SECRET);
        }
        if (!secret.matches("\\p{Graph}+")) {
            throw refusal("secret", "must be printable ASCII without spaces", MAKE_SECRET);
        }
        return secret;
    }

    private Bearer bearer(Set<Origin> allowedTargets) {
        String name = path.getLastElement(Form.ORIGINAL);
        return Bearer.of(name, scopes(), limit("pools"), limit("lock-prefixes"), allowedTargets);
    }

    private Set<Scope> scopes() {
        String advice = "Give one or more of " + EnumSet.allOf(Scope.class) + ".";
        List<String> names = list("scopes");
        if (names.isEmpty() || !EnumNames.all(Scope.class).containsAll(names)) {
            throw refusal("scopes", names.isEmpty() ? "is missing" : "has an unknown scope", advice);
        }
        return names.stream()
                .map(name -> EnumNames.parse("scopes", name, Scope.class))
                .collect(Collectors.toSet());
    }

    /** Null means no limit. An empty value is refused, as it is most likely a variable that was not set. */
    private @Nullable List<String> limit(String key) {
        if (!keysGiven.contains(key.replace("-", ""))) {
            return null;
        }
        List<String> values = list(key);
        if (values.isEmpty() || values.stream().anyMatch(String::isBlank)) {
            throw refusal(key, "is empty or has an empty entry", "List what it may use, or leave it out to allow all.");
        }
        return values;
    }

    private List<String> list(String key) {
        return binder.bind(path.append(key), Bindable.listOf(String.class)).orElseGet(List::of);
    }

    private FailureAnalyzedException refusal(String key, String fault, String advice) {
        return new FailureAnalyzedException(path.append(key) + " " + fault + ".", advice);
    }
}
