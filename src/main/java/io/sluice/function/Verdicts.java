package io.sluice.function;

import java.time.Duration;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What each complete HTTP answer means for its item. */
record Verdicts(Set<Integer> retryOn, @Nullable SuccessWhen successWhen) {
    static Verdicts of(HttpFields fields) {
        Set<Integer> retryOn = new HashSet<>();
        if (fields.retryOn() != null) {
            for (Integer status : fields.retryOn()) {
                if (status == null || status < 300 || status > 599) {
                    throw Settings.wrong("retryOn", "must list statuses from 300 to 599, such as [503]");
                }
                retryOn.add(status);
            }
        }
        return new Verdicts(retryOn, fields.successWhen() == null ? null : SuccessWhen.of(fields.successWhen()));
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
