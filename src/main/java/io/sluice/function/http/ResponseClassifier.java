package io.sluice.function.http;

import io.sluice.common.Text;
import io.sluice.function.Outcome;
import io.sluice.function.Reply;
import io.sluice.function.http.client.BackendAnswer;
import io.sluice.function.run.FunctionFields;
import java.time.Duration;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/** Decides an item's outcome from the backend's complete HTTP answer. */
record ResponseClassifier(
        Set<Integer> retryOn,
        @Nullable AnswerRule successWhen,
        @Nullable AnswerRule failedWhen) {
    /** More than is kept as output, so that a rule can still judge a long answer. */
    private static final int MOST_JUDGED_BYTES = 1024 * 1024;

    /** Middleware, gateways (499 is Google's) and Cloudflare (524) send these while the backend is still at work. */
    private static final Set<Integer> TIMEOUTS = Set.of(408, 499, 504, 524);

    /** A 502 or 503 that takes this long is often a timeout too, as from Go's TimeoutHandler or Heroku's router. */
    private static final Duration SLOW_REFUSAL = Duration.ofSeconds(1);

    private static final ObjectReader READER = JsonMapper.shared()
            .reader()
            .with(DeserializationFeature.FAIL_ON_READING_DUP_TREE_KEY)
            .with(JsonNodeFeature.USE_BIG_DECIMAL_FOR_FLOATS);

    static ResponseClassifier of(HttpFields fields) {
        Set<Integer> retryOn = new HashSet<>();
        if (fields.retryOn() != null) {
            for (Integer status : fields.retryOn()) {
                if (status == null || status < 300 || status > 599) {
                    throw FunctionFields.wrong("retryOn", "must list statuses from 300 to 599, such as [503]");
                }
                retryOn.add(status);
            }
        }
        return new ResponseClassifier(
                retryOn,
                AnswerRule.of("successWhen", fields.successWhen()),
                AnswerRule.of("failedWhen", fields.failedWhen()));
    }

    /** How much of a body is worth reading. */
    int bodyBytes() {
        return hasRules() ? MOST_JUDGED_BYTES : Reply.MAX_OUTPUT_BYTES;
    }

    private boolean hasRules() {
        return successWhen != null || failedWhen != null;
    }

    Outcome judge(BackendAnswer answer, SecretRedactor redactor, Duration took) {
        int status = answer.status();
        Reply reply = redactor.reply(answer);
        if (status / 100 == 2) {
            return hasRules() ? judgeByBody(answer, reply) : new Outcome.Succeeded(reply);
        }
        String error = "The backend answered " + status + (status / 100 == 3 ? "; redirects are not followed." : ".");
        boolean unavailable = status == 502 || status == 503;
        boolean timedOut = TIMEOUTS.contains(status);
        Duration retryAfter = answer.retryAfter();
        if (status == 429 || (status == 503 && retryAfter != null) || retryOn.contains(status)) {
            return new Outcome.NotApplied(
                    reply,
                    error,
                    status == 429 || unavailable || status == 504,
                    Objects.requireNonNullElse(retryAfter, Duration.ZERO));
        }
        // 302 and 303 are how many backends say "done, see the result over there".
        boolean refusal = status / 100 == 4 ? !timedOut : status / 100 == 3 && status != 302 && status != 303;
        if (refusal) {
            return new Outcome.Refused(reply, error);
        } else if (failedWhen != null && saysFailed(body(answer))) {
            return refusedBy(failedWhen, reply);
        }
        boolean stillWorking = timedOut || (unavailable && took.compareTo(SLOW_REFUSAL) >= 0);
        return new Outcome.MaybeApplied(reply, error, unavailable || timedOut, stillWorking);
    }

    /** A 2xx counts as not applied only if failedWhen matches, since any other value could mean "pending". */
    private Outcome judgeByBody(BackendAnswer answer, Reply reply) {
        JsonNode body = body(answer);
        if (body.isMissingNode()) {
            // JSON that cannot be read may hold the very refusal that failedWhen looks for.
            return successWhen != null || answer.beginsLikeJson()
                    ? undecided(reply, "its body is not JSON of at most 1 MiB without repeated keys")
                    : new Outcome.Succeeded(reply);
        }
        if (failedWhen != null && failedWhen.matches(body)) {
            return saysFailed(body)
                    ? refusedBy(failedWhen, reply)
                    : undecided(reply, "both successWhen and failedWhen match its body");
        }
        return successWhen == null || successWhen.matches(body)
                ? new Outcome.Succeeded(reply)
                : undecided(reply, successWhen.explainMiss(body));
    }

    private boolean saysFailed(JsonNode body) {
        return failedWhen != null && failedWhen.matches(body) && (successWhen == null || !successWhen.matches(body));
    }

    /** The body as JSON. If it cannot be read, the missing node, which no rule matches. */
    private static JsonNode body(BackendAnswer answer) {
        try {
            return READER.readTree(answer.text());
        } catch (JacksonException | NumberFormatException e) {
            return MissingNode.getInstance();
        }
    }

    private static Outcome refusedBy(AnswerRule failedWhen, Reply reply) {
        return new Outcome.Refused(reply, error(reply, "and failedWhen matches the value at " + failedWhen.path()));
    }

    private static Outcome undecided(Reply reply, String cause) {
        return new Outcome.MaybeApplied(reply, error(reply, "but " + cause), false, false);
    }

    private static String error(Reply reply, String clause) {
        return Text.error("The backend answered " + reply.status() + ", " + clause + ".");
    }
}
