package io.sluice.function;

import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** What each complete HTTP answer means for its item. */
record Verdicts(Set<Integer> retryOn, @Nullable SuccessWhen successWhen) {
    static Verdicts parse(Settings settings) {
        JsonNode retryOn = settings.node("retryOn");
        if (retryOn != null && !(retryOn.isArray() && retryOn.valueStream().allMatch(Verdicts::isFailure))) {
            throw settings.wrong("retryOn", "must be a list of statuses from 300 to 599, such as [503]");
        }
        JsonNode successWhen = settings.node("successWhen");
        if (successWhen != null && !successWhen.isObject()) {
            throw settings.wrong("successWhen", "must be an object, such as {\"path\": \"/code\", \"in\": [\"00\"]}");
        }
        return new Verdicts(
                retryOn == null
                        ? Set.of()
                        : retryOn.valueStream().map(JsonNode::intValue).collect(Collectors.toUnmodifiableSet()),
                successWhen == null ? null : SuccessWhen.parse(successWhen));
    }

    private static boolean isFailure(JsonNode status) {
        return status.isInt() && status.intValue() >= 300 && status.intValue() <= 599;
    }

    /** How much of a body is worth reading. */
    int bodyBytes() {
        return successWhen == null ? Reply.MAX_OUTPUT_BYTES : SuccessWhen.MAX_BODY_BYTES;
    }

    Outcome judge(Answer answer, Credentials credentials) {
        int status = answer.status();
        Reply reply = answer.reply(credentials);
        if (status / 100 == 2) {
            return successWhen == null ? new Outcome.Succeeded(reply) : successWhen.judge(answer, reply);
        }
        String error = "The backend answered " + status + (status / 100 == 3 ? "; redirects are not followed." : ".");
        boolean overloaded = status == 429 || (status >= 502 && status <= 504);
        Duration retryAfter = answer.retryAfter();
        if (status == 408 || status == 429 || (status == 503 && retryAfter != null) || retryOn.contains(status)) {
            return new Outcome.NotApplied(
                    reply, error, overloaded, Objects.requireNonNullElse(retryAfter, Duration.ZERO));
        }
        // 302 and 303 are how many backends say "done, see the result over there".
        if (status / 100 == 4 || (status / 100 == 3 && status != 302 && status != 303)) {
            return new Outcome.Refused(reply, error);
        }
        return new Outcome.MaybeApplied(reply, error, overloaded, false);
    }
}
