package io.sluice.batch;

import static io.sluice.batch.Batches.CSV;
import static io.sluice.batch.Batches.ECHO;
import static io.sluice.batch.Batches.NDJSON;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Api;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import java.net.http.HttpRequest.BodyPublishers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BadRequestsTest {
    private static final Api API = Server.shared(StoreKind.SQLITE).api();
    private static final Batches REFUSED = Batches.inNewPool(API, ECHO);

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "name":"no items"                                 | items must be an array
            "items":[]                                        | items must be an array
            "items":{"a":1}                                   | items must be an array
            "items":[1],"items":[2]                           | "items" is given twice
            "items":[1],"concurency":2                        | Unknown field "concurency"
            "items":[1,]                                      | malformed at line 1
            "items":[01]                                      | malformed
            "items":[NaN]                                     | malformed
            "items":[1]} {"items":[2]                         | one JSON object
            "items":[1],"concurrency":0                       | concurrency must be from 1
            "items":[1],"concurrency":"2"                     | concurrency must be a whole number
            "items":[1],"concurrency":1.5                     | concurrency must be a whole number
            "items":[1],"priority":99999999999                | priority
            "items":[1],"maxAttempts":0                       | maxAttempts must be from 1
            "items":[1],"pauseAfterFailures":0                | pauseAfterFailures must be from 1
            "items":[1],"whenFull":"drop"                     | whenFull must be one of
            "items":[1],"blockFor":"1s"                       | blockFor applies only
            "items":[1],"whenFull":"block","blockFor":30      | blockFor must be a duration with a unit
            "items":[1],"whenFull":"block","blockFor":"6m"    | blockFor must be from
            "items":[1],"startAt":"2030-01-01"                | startAt must be an RFC 3339
            "items":[1],"name":"a\\u0000b"                    | name must be Unicode text
            "items":[1],"lockKey":"{"                         | lockKey has an unmatched brace
            "items":[1],"lockKey":"{secret:a}"                | lockKey cannot use
            "items":[1],"callbackUrl":"file:///a"             | callbackUrl must begin with http
            "items":[1],"callbackUrl":"http://127.0.0.1/{a}"  | callbackUrl is not a valid URL
            "items":[1],"callbackUrl":"http://a:b@127.0.0.1/" | callbackUrl must not hold a user
            "items":[1],"function":{"type":"sleep"}           | has its own function
            """)
    void aWrongFieldIsNamed(String fields, String detail) {
        REFUSED.submit("", fields).expectProblem(400, "invalid-request", detail);
        assertThat(REFUSED.stored()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            &function=x     | Unknown query parameter "function"
            &concurrency=   | concurrency is empty
            &concurrency=x  | concurrency cannot be "x"
            &whenFull=BLOCK | whenFull must be one of [queue, reject, block]
            &wait=5         | wait must be a duration with a unit
            &wait=6m        | wait must be from
            &dryRun=yes     | dryRun must be true or false
            &delimiter=ab   | delimiter must be
            """)
    void aWrongQueryParameterIsNamed(String query, String detail) {
        REFUSED.upload(CSV, query, "a,b\n1,2\n").expectProblem(400, "invalid-request", detail);
        assertThat(REFUSED.stored()).isEmpty();
    }

    @Test
    void theQueryCannotSilentlyLoseToAJsonBody() {
        API.post("/batches?pool=" + REFUSED.pool(), "{\"items\":[1],\"function\":" + ECHO + "}")
                .expectProblem(400, "invalid-request", "\"pool\"");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"application/x-www-form-urlencoded", "text/plain", "text/csv; charset=klingon", "*/*", "text/*"})
    void anotherContentTypeIsToldWhatToSend(String type) {
        REFUSED.upload(type, "", "a,b\n1,2\n").expectProblem(415, "unsupported-media-type", "application/json", CSV);
    }

    @Test
    void theBodyThePoolAndAFunctionMustBeThere() {
        API.post("/batches").expectProblem(400, "invalid-request", "needs a body");
        API.post("/batches", "[1,2]").expectProblem(400, "invalid-request", "\"items\"");
        API.post("/batches", "{\"items\":[1,").expectProblem(400, "invalid-request", "malformed");
        API.post("/batches", "{\"items\":[1]}").expectProblem(400, "invalid-request", "no function");
        API.post("/batches", "{\"items\":[1],\"pool\":\"nowhere\"}").expectProblem(404, "pool-not-found");
    }

    /** A stray byte, an overlong slash, and a surrogate encoded by itself. */
    @ParameterizedTest
    @ValueSource(strings = {"\u00FF", "\u00C0\u00AF", "\u00ED\u00A0\u0080"})
    void invalidUtf8IsRefusedWithItsLine(String bytes) {
        String body = "{\"pool\":\"%s\",\"items\":[\n1,\n\"%s\"]}".formatted(REFUSED.pool(), bytes);

        API.send("POST", "/batches", BodyPublishers.ofByteArray(body.getBytes(ISO_8859_1)))
                .expectProblem(400, "invalid-request", "Line 3", "UTF-8");
        assertThat(REFUSED.stored()).isEmpty();
    }

    @Test
    void anItemMayBeAsDeepAndAsLargeAsTheLimitsAndNoMore() {
        String deepest = "[".repeat(100) + "]".repeat(100);
        String largest = '"' + "é".repeat(128 * 1024 - 1) + '"';
        String longest = '"' + "e".repeat(256 * 1024 - 2) + '"';

        REFUSED.submit("?dryRun=true", "\"items\":[%s,%s,%s]".formatted(deepest, largest, longest))
                .expect(200);
        REFUSED.upload(NDJSON, "&dryRun=true", String.join("\n", deepest, largest, longest))
                .expect(200);

        REFUSED.submit("", "\"items\":[[" + deepest + "]]").expectProblem(400, "invalid-request", "100 levels");
        REFUSED.upload(NDJSON, "", "1\n[" + deepest + "]")
                .expectProblem(400, "invalid-request", "Line 2", "100 levels");
        REFUSED.submit("", "\"items\":[1,[" + largest + "]]").expectProblem(413, "too-large", "Item 1", "256 KiB");
        REFUSED.upload(CSV, "", "a,b\n1,2\n3," + largest).expectProblem(413, "too-large", "Item 1 (line 3)");
        assertThat(REFUSED.stored()).isEmpty();
    }

    @Test
    void aMalformedIdempotencyKeyIsRefused() {
        for (String key : new String[] {"k".repeat(256), "\"\""}) {
            REFUSED.with("Idempotency-Key", key)
                    .submit("", "\"items\":[1]")
                    .expectProblem(400, "invalid-request", "Idempotency-Key");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            POST  | /retry             | {"states":["succeeded"]}           | states must list
            POST  | /retry             | {"states":[]}                      | states must list
            POST  | /retry             | {"states":[null]}                  | states must list
            POST  | /retry             | {"indexes":[]}                     | indexes must list
            POST  | /retry             | {"indexes":[null]}                 | indexes must list
            POST  | /retry             | {"indexes":[2]}                    | from 0 to 1
            POST  | /resolve           | {"state":"failed"}                 | indexes must list
            POST  | /resolve           | {"indexes":[0]}                    | state is required
            POST  | /resolve           | {"indexes":[0],"state":"queued"}   | succeeded or failed
            PATCH | ''                 | {"concurrency":0}                  | concurrency must be from 1
            PATCH | ''                 | {"name":"x"}                       | Unknown field "name"
            GET   | /items?state=broke | ''                                 | state must be one of
            GET   | /items?limit=1001  | ''                                 | limit must be from 1
            GET   | ?wait=6m           | ''                                 | wait must be from
            """)
    void aWrongRequestAboutABatchIsRefused(String method, String suffix, String body, String detail) {
        String batch = API.post("/batches", "{\"items\":[1,2],\"function\":" + ECHO + "}")
                .header("Location");

        API.send(method, batch + suffix, body).expectProblem(400, "invalid-request", detail);
    }
}
