package io.sluice.function;

import io.sluice.function.Terms.Effect;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;

/** Sends each item to a backend as one HTTP request. */
@Component
class HttpFunction implements BatchFunction {
    private final Keyring keyring;
    private final Routes routes = new Routes();

    HttpFunction(Keyring keyring) {
        this.keyring = keyring;
    }

    @Override
    public String type() {
        return "http";
    }

    @Override
    public Task prepare(JsonNode fields) {
        Settings settings = new Settings(
                "function",
                fields,
                "url",
                "method",
                "headers",
                "body",
                "timeout",
                "cooldown",
                "idempotent",
                "retryOn",
                "successWhen",
                "oauth2",
                "sslBundle");
        RequestTemplate request = new RequestTemplate(settings);
        return new HttpTask(
                request,
                new Authentication(settings, request, keyring),
                Verdicts.parse(settings),
                terms(settings, request.method()),
                routes);
    }

    private static Terms terms(Settings settings, String method) {
        Duration timeout = settings.duration("timeout", Terms.CAUTIOUS.timeout(), Duration.ofMillis(1));
        Duration cooldown = settings.duration(
                "cooldown", Collections.min(List.of(timeout, Terms.CAUTIOUS.cooldown())), Duration.ZERO);
        boolean idempotent = settings.flag("idempotent", !method.equals("POST") && !method.equals("PATCH"));
        Effect effect = method.equals("GET")
                ? (idempotent ? Effect.NONE : Effect.NONE_BUT_ONCE_ONLY)
                : (idempotent ? Effect.IDEMPOTENT : Effect.ONCE_ONLY);
        return new Terms(effect, timeout, cooldown, Terms.Stop.NEVER);
    }
}
