package io.sluice.function.http;

import static io.sluice.function.http.Rig.json;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.function.Call;
import io.sluice.function.Outcome;
import io.sluice.function.Outcome.NotApplied;
import io.sluice.function.Outcome.Refused;
import io.sluice.function.Outcome.Succeeded;
import io.sluice.function.Reply;
import io.sluice.function.run.TimedCall;
import io.sluice.json.Json;
import io.sluice.testing.Backend;
import io.sluice.testing.Backend.Request;
import io.sluice.testing.Backend.Response;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.hc.client5.http.utils.DateUtils;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is sent to a well-mannered HTTP server, and what its answers mean. */
class HttpCallTest {
    private final Rig rig = new Rig();

    @AutoClose
    private final Backend backend = new Backend();

    @Test
    void postsTheItemUntouchedWithItsIdentity() {
        Json item = json("{'n': 1.10, 'n': 12345678901234567890123, 's': 'é'}");

        Outcome outcome = TimedCall.run(rig.http(backend.url() + "?a=1"), new Call("b1", 7, 2, item, 99L));

        assertThat(outcome).isEqualTo(new Succeeded(new Reply(200, json("{'ok':true}"), false)));
        Request request = backend.requests().getFirst();
        assertThat(request.method() + " " + request.target()).isEqualTo("POST /?a=1");
        assertThat(request.body()).isEqualTo(item.toString());
        assertThat(List.of(
                        "Content-Type",
                        "Idempotency-Key",
                        "Sluice-Batch",
                        "Sluice-Index",
                        "Sluice-Attempt",
                        "Sluice-Fence"))
                .map(request::header)
                .containsExactly("application/json", "b1-7", "b1", "7", "2", "99");
    }

    @Test
    void headersReplaceTheDefaults() {
        rig.call(
                rig.http(
                        backend.url(), "'headers':{'idempotency-key':'pay-{ref}','Content-Type':'application/x+json'}"),
                "{'ref':5}");

        Request request = backend.requests().getFirst();
        assertThat(request.headers().get("Idempotency-Key")).containsExactly("pay-5");
        assertThat(request.headers().get("Content-Type")).containsExactly("application/x+json");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'method':'GET'                       | ``
            'method':'DELETE'                    | ``
            'body':null                          | ``
            'method':'PUT'                       | 1
            'method':'DELETE','body':['{item}']  | [1]
            """)
    void theBodyFollowsTheMethodUnlessGiven(String fields, String body) {
        rig.call(rig.http(backend.url(), fields));

        assertThat(backend.requests()).extracting(Request::body).containsExactly(body);
    }

    @Test
    void anItemThatNoLongerFitsIsRefusedUnsent() {
        assertThat(rig.call(rig.http(backend.url() + "/{id}"), "{}"))
                .isInstanceOfSatisfying(
                        Refused.class, outcome -> assertThat(outcome.error()).contains("\"id\" is missing"));
        assertThat(backend.requests()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            201,     , Succeeded,    false
            204,     , Succeeded,    false
            301,     , Refused,      false
            304,     , Refused,      false
            307,     , Refused,      false
            302,     , MaybeApplied, false
            303,     , MaybeApplied, false
            400,    5, Refused,      false
            401,     , Refused,      false
            408,     , MaybeApplied, true
            409,     , NotApplied,   false
            429,     , NotApplied,   true
            500,    5, MaybeApplied, false
            502,     , NotApplied,   true
            503,     , MaybeApplied, true
            503, soon, MaybeApplied, true
            503,    0, NotApplied,   true
            504,     , MaybeApplied, true
            """)
    void eachStatusHasItsOutcomeAndIsAskedForOnce(int status, String retryAfter, String kind, boolean overloaded) {
        Map<String, String> headers =
                retryAfter == null ? Map.of("Location", "/next") : Map.of("Retry-After", retryAfter);
        backend.behave(_ -> new Response(status, headers, new byte[0]));

        Outcome outcome = rig.call(rig.http(backend.url(), "'retryOn':[409,502]"));

        assertThat(outcome.getClass().getSimpleName()).isEqualTo(kind);
        assertThat(outcome.reply())
                .isEqualTo(new Reply(status, null, false, retryAfter == null ? json("{'Location':'/next'}") : null));
        assertThat((outcome instanceof NotApplied later && later.overloaded())
                        || (outcome instanceof Outcome.MaybeApplied doubt && doubt.overloaded()))
                .isEqualTo(overloaded);
        assertThat(backend.requests()).hasSize(1);
    }

    @Test
    void retryAfterIsReadInBothFormsAndClamped() {
        assertThat(retryAfter("7")).hasSeconds(7);
        assertThat(retryAfter("9".repeat(30))).hasHours(1);
        assertThat(retryAfter("Sun, 06 Nov 1994 08:49:37 GMT")).isZero();
        assertThat(retryAfter(DateUtils.formatStandardDate(Instant.now().plusSeconds(600))))
                .isBetween(Duration.ofMinutes(9), Duration.ofMinutes(10));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'r':{'code':'00'}}              | Succeeded
            {'r':{'code':7.0}}               | Succeeded
            {'r':{'code':'7'}}               | Succeeded
            {'r':{'code':'51'}}              | MaybeApplied
            {'r':{'code':0}}                 | MaybeApplied
            {'r':{'code':null}}              | MaybeApplied
            {'r':{}}                         | MaybeApplied
            {'r':{'code':'00','code':'51'}}  | MaybeApplied
            <html>                           | MaybeApplied
            ``                               | MaybeApplied
            """)
    void successWhenJudgesA200ByItsBody(String body, String kind) {
        backend.behave(_ -> Response.json(200, json(body).toString()));

        Outcome outcome = rig.call(rig.http(backend.url(), "'successWhen':{'path':'/r/code','in':['00',7,false]}"));

        assertThat(outcome.getClass().getSimpleName()).isEqualTo(kind);
    }

    @Test
    void successWhenCanAcceptNull() {
        backend.behave(_ -> Response.json(200, "{\"error\":null}"));

        assertThat(rig.call(rig.http(backend.url(), "'successWhen':{'path':'/error','in':[null]}")))
                .isInstanceOf(Succeeded.class);
    }

    @Test
    void successWhenSeesPastTheCut() {
        backend.behave(_ -> Response.json(200, "{\"pad\":\"" + "x".repeat(100_000) + "\",\"code\":1}"));

        Outcome outcome = rig.call(rig.http(backend.url(), "'successWhen':{'path':'/code','in':[1]}"));

        assertThat(outcome).isInstanceOf(Succeeded.class);
        assertThat(outcome.reply().truncated()).isTrue();
    }

    @Test
    void outputIsJsonWhateverBytesCame() {
        assertThat(output("text/plain", "{\r\n 'n': 1.10, 'n': 1e400\n}\n"))
                .isEqualTo(json("{ 'n': 1.10, 'n': 1e400}"));
        assertThat(output("application/json", "\u00ef\u00bb\u00bf[1]")).isEqualTo(json("[1]"));
        assertThat(output("application/json", "{} {}")).isEqualTo(json("'{} {}'"));
        assertThat(output("application/json", "['\0']")).isEqualTo(json("'[\\'\\u0000\\']'"));
        assertThat(output("application/json", "'\u00ff'")).isEqualTo(json("'\ufffd'"));
        assertThat(output("text/plain; charset=windows-1252", "\u0080 5")).isEqualTo(json("'€ 5'"));
        assertThat(output("text/plain; charset=nonsense", "ok")).isEqualTo(json("'ok'"));
    }

    @Test
    void outputIsCutAt64KiBBetweenCharacters() {
        backend.behave(_ -> Response.json(200, "x".repeat(65_536)));
        assertThat(rig.call(rig.http(backend.url())).reply().truncated()).isFalse();

        backend.behave(_ -> Response.json(200, "x".repeat(65_535) + "é"));
        assertThat(rig.call(rig.http(backend.url())))
                .isEqualTo(new Succeeded(new Reply(200, Json.string("x".repeat(65_535)), true)));
    }

    private Duration retryAfter(String value) {
        backend.behave(_ -> new Response(429, Map.of("Retry-After", value), new byte[0]));
        return ((NotApplied) rig.call(rig.http(backend.url()))).retryAfter();
    }

    private Json output(String type, String bytes) {
        backend.behave(_ -> new Response(
                200, Map.of("Content-Type", type), bytes.replace('\'', '"').getBytes(ISO_8859_1)));
        return rig.call(rig.http(backend.url())).reply().output();
    }
}
