package io.sluice.batch;

import io.sluice.testing.Answer;
import io.sluice.testing.Api;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** A pool whose templates name the columns Account, Name and Amount, and the calls that its dry runs show. */
final class Payouts {
    static final String DRY = "&dryRun=true";

    private Payouts() {}

    /** It is paused, so it calls nothing. */
    static Batches pool(Api api) {
        return Batches.inNewPool(api, function(api.base())).paused();
    }

    static String function(String base) {
        return """
                {"type": "http", "url": "%s/accounts/{Account}",
                 "body": {"name": "{Name}", "amount": "{number:Amount}"}}""".formatted(base);
    }

    /** Each call as account|name|amount, with the amount's trailing zeros dropped. */
    static List<String> calls(Answer dryRun) {
        return dryRun.expect(200)
                .json()
                .get("calls")
                .valueStream()
                .map(Payouts::call)
                .toList();
    }

    static String call(JsonNode call) {
        return String.join(
                "|",
                call.get("url").asString().replaceFirst(".*/accounts/", ""),
                call.at("/body/name").asString(),
                call.at("/body/amount").decimalValue().stripTrailingZeros().toPlainString());
    }

    static List<Long> skippedLines(Answer answer) {
        return answer.json()
                .get("skipped")
                .valueStream()
                .map(line -> line.get("line").asLong())
                .toList();
    }
}
