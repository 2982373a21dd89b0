package io.sluice.function.http;

import static io.sluice.function.http.Rig.assertRefused;
import static io.sluice.function.http.Rig.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.function.Field;
import io.sluice.function.Outcome;
import io.sluice.function.Reply;
import io.sluice.function.Task;
import io.sluice.function.Terms;
import io.sluice.function.run.Inquiring;
import io.sluice.function.run.Inquiry;
import io.sluice.json.Json;
import io.sluice.testing.Backend;
import io.sluice.testing.Backend.Request;
import io.sluice.testing.Backend.Response;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.json.JsonMapper;

/** What inquiries and probes send, and what their answers mean. In the fields, ORIGIN stands for the backend's. */
class InquiryTest {
    private static final String RULES =
            "'successWhen':{'path':'/status','in':['SETTLED']},'failedWhen':{'path':'/error','in':['REJECTED']}";
    private static final String ITEM = "{'ref':'P 1'}";

    private final Rig rig = new Rig();

    @AutoClose
    private final Backend backend = new Backend();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            202 | ``                                       | Undecided    | Undecided
            202 | {'status':'PENDING'}                     | Undecided    | Undecided
            202 | {'status':'SETTLED'}                     | Succeeded    | Undecided
            202 | {'error':'REJECTED'}                     | Refused      | Undecided
            202 | {'status':'SETTLED','error':'REJECTED'}  | Undecided    | Undecided
            200 | {'status':'PENDING'}                     | MaybeApplied | Succeeded
            """)
    void a202ThatNoRuleDecidesIsLeftOpen(int status, String body, String withRules, String without) {
        answer(status, body);

        assertThat(kind(rig.call(function(confirm("ORIGIN/s/{ref}"), RULES)))).isEqualTo(withRules);
        assertThat(kind(rig.call(function(confirm("ORIGIN/s/{ref}"))))).isEqualTo(without);
        assertThat(kind(rig.call(function()))).isEqualTo("Succeeded");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            200 | {'status':'SETTLED'}                     | Succeeded
            200 | {'error':'REJECTED'}                     | Refused
            200 | {'status':'SETTLED','error':'REJECTED'}  | Undecided
            200 | {'status':'PENDING'}                     | Undecided
            200 | <html>                                   | Undecided
            204 | ``                                       | Undecided
            301 | {'error':'REJECTED'}                     | Undecided
            302 | {'status':'SETTLED'}                     | Undecided
            400 | {'error':'REJECTED'}                     | Undecided
            401 | ``                                       | Undecided
            404 | {'error':'REJECTED'}                     | Undecided
            408 | {'error':'REJECTED'}                     | MaybeApplied
            429 | {'error':'REJECTED'}                     | NotApplied
            500 | {'error':'REJECTED'}                     | MaybeApplied
            500 | {'status':'SETTLED'}                     | MaybeApplied
            503 | ``                                       | NotApplied
            """)
    void onlyARuleThatAloneMatchesA2xxSettlesACall(int status, String body, String kind) {
        answer(status, body);

        Outcome outcome = ask(function(confirm("ORIGIN/s/{ref}"), "'retryOn':[404,503]"), Reply.NONE);

        assertThat(kind(outcome)).isEqualTo(kind);
        assertThat(outcome.reply().status()).isEqualTo(status);
        assertThat(backend.requests()).map(Request::target).containsExactly("/s/P%201");
    }

    @Test
    void aStatusAloneCanConfirm() {
        Task task = function("'confirm':{'url':'ORIGIN/s/{ref}','successWhen':{'status':[200]}}");

        assertThat(kind(ask(task, Reply.NONE))).isEqualTo("Succeeded");
        answer(202, "");
        assertThat(kind(ask(task, Reply.NONE))).isEqualTo("Undecided");
    }

    @Test
    void anInquiryThatCannotBeMadeSettlesNothing() {
        assertThat(kind(ask(function(confirm("ORIGIN/s/{other}")), Reply.NONE))).isEqualTo("Undecided");
        assertThat(kind(ask(function(confirm("ORIGIN/s/{answer:/id}")), Reply.NONE)))
                .isEqualTo("Undecided");
        assertThat(kind(ask(function(confirm("{answer:Location}")), Reply.NONE)))
                .isEqualTo("Undecided");
        assertThat(backend.requests()).isEmpty();
    }

    @Test
    void itHasTheCallsCredentialsButNotItsKeyOrItsContentType() {
        AtomicInteger issued = new AtomicInteger();
        try (Backend issuer = new Backend(_ -> Response.json(
                200,
                "{\"access_token\":\"token-%d\",\"token_type\":\"bearer\"}".formatted(issued.incrementAndGet())))) {
            rig.registerClient("bank", issuer.url());
            backend.behave(request -> request.header("Authorization").equals("Bearer token-2")
                    ? Response.json(200, "{\"status\":\"SETTLED\"}")
                    : Response.status(401));
            Task task = function(
                    confirm("ORIGIN/s"),
                    "'oauth2':'bank','timeout':'7s','cooldown':'2s'",
                    "'headers':{'Who':'{ref}','Idempotency-Key':'{ref}','X-Idempotency-Key':'{ref}',"
                            + "'Content-Type':'application/json'}");

            assertThat(kind(ask(task, Reply.NONE))).isEqualTo("Succeeded");

            assertThat(List.of("Who", "Idempotency-Key", "X-Idempotency-Key", "Content-Type"))
                    .map(backend.requests().getLast()::header)
                    .containsExactly("P 1", null, null, null);
            Task question = Inquiring.inquiryOf(task).about(Reply.NONE);
            assertThat(question.backend()).isEqualTo(task.backend());
            assertThat(question.asksBeforeSending()).isTrue();
            assertThat(question.terms())
                    .isEqualTo(new Terms(
                            Terms.Effect.NONE, Duration.ofSeconds(7), Duration.ofSeconds(2), Terms.Stop.NEVER));
        }
    }

    @Test
    void itCanHaveItsOwnBodyAndHeaders() {
        Task task = function(
                "'bodyType':'xml','body':'<Pay/>','headers':{'SOAPAction':'pay','Content-Type':'text/xml'}",
                "'confirm':{'url':'ORIGIN/pay/now','method':'POST','headers':{'soapaction':'ask'},"
                        + "'body':'<Ask>{answer://Id}</Ask>'," + RULES + "}");
        answer(202, "<a:R xmlns:a='urn:a'><a:Id> 1&lt;2 </a:Id></a:R>");

        ask(task, rig.call(task, ITEM).reply());

        Request inquiry = backend.requests().getLast();
        assertThat(inquiry.body()).isEqualTo("<Ask>1&lt;2</Ask>");
        assertThat(inquiry.headers().get("SOAPAction")).containsExactly("ask");
        assertThat(inquiry.headers().get("Content-Type")).containsExactly("text/xml");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            /payouts/7?a=%2F        | /payouts/7?a=%2F
            7                       | /pay/7
            ../7#top                | /7
            ?id=7                   | /pay/now?id=7
            ORIGIN/payouts/7        | /payouts/7
            ORIGIN                  | /
            http://127.0.0.1:1/7    |
            //127.0.0.1:1/7         |
            http://me@HOST/7        |
            https://HOST/7          |
            mailto:a                |
            /payouts/a b            |
            /payouts/fixed-value    |
            /payouts/LONG           |
            """)
    void aLocationIsFollowedOnlyOnTheOwnOriginAndOnlyIfItWasKeptWhole(String location, String target) {
        String sent = location.replace("ORIGIN", backend.url())
                .replace("HOST", backend.url().substring("http://".length()))
                .replace("LONG", "7".repeat(5_000));
        backend.behave(_ -> new Response(202, Map.of("Location", sent), new byte[0]));

        assertAsks(function(confirm("{answer:Location}"), "'headers':{'Key':'fixed-value'}"), target);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'r':{'id':'a/b?c'}}               | /s/a%2Fb%3Fc
            {'r':{'id':12345678901234567890}}  | /s/12345678901234567890
            <r xmlns='urn:a'><id>7</id></r>    | /s/7
            <r><id>7</id><id>8</id></r>        |
            {'r':{'id':'..'}}                  |
            {'r':{'id':''}}                    |
            {'r':{'id':null}}                  |
            {'r':{'id':[1]}}                   |
            {'r':{'id':1,'id':2}}              |
            {'r':{'id':'x-fixed-value'}}       |
            {'r':{'id':7},'pad':'LONG'}        |
            ``                                 |
            """)
    void aValueOfTheAnswerIsDataAndMustBeIntact(String body, String target) {
        answer(202, body.replace("LONG", "x".repeat(70_000)));

        assertAsks(function(confirm("ORIGIN/s/{answer:/r/id}"), "'headers':{'Key':'fixed-value'}"), target);
    }

    @Test
    void anItemKeepsTheLocationAndRequestIdsWithSecretsHidden() {
        backend.behave(_ -> new Response(
                200,
                Map.of("location", "/a?k=fixed-value", "x-request-id", "r".repeat(300), "Set-Cookie", "s=1"),
                "{}".getBytes(UTF_8)));

        Json headers =
                rig.call(function("'headers':{'Key':'fixed-value'}")).reply().headers();

        assertThat(JsonMapper.shared().readValue(headers.bytes(), Object.class))
                .isEqualTo(Map.of("Location", "/a?k=[hidden]", "X-Request-Id", "r".repeat(256) + "..."));
    }

    @Test
    void itemsAreCheckedAgainstTheInquiryAndADryRunShowsIt() {
        Task task = function("'body':null", confirm("ORIGIN/s/{ref}/{answer:/id}"));

        assertRefused(400, () -> task.check(json("{}"))).contains("function.confirm.url", "\"ref\" is missing");
        assertThat(task.fields()).containsExactly(new Field("ref", false));
        assertThat(JsonMapper.shared().writeValueAsString(task.preview(json(ITEM))))
                .endsWith(json("'confirm':{'method':'GET','url':'" + backend.url() + "/s/P%201/{answer:/id}'}}")
                        .toString());
        assertThat(Inquiring.inquiryOf(task).schedule())
                .isEqualTo(new Inquiry.Schedule(Duration.ofSeconds(5), Duration.ofHours(24), null));
        assertThat(Inquiring.inquiryOf(function(confirm("ORIGIN/s/{ref}"))).usesAnswer())
                .isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'confirm':{RULES}                                                   | function.confirm.url is required
            'confirm':{'url':'ORIGIN/s'}                                        | function.confirm.successWhen is required
            'confirm':{'url':'http://127.0.0.1:1/s',RULES}                      | function.confirm.url must be on
            'confirm':{'url':'{answer:/link}',RULES}                            | function.confirm.url must begin
            'confirm':{'url':'ORIGIN/{answer:id}',RULES}                        | function.confirm.url uses {answer:id}
            'confirm':{'url':'ORIGIN/s','method':'DELETE',RULES}                | function.confirm.method
            'confirm':{'url':'ORIGIN/s','every':'0s',RULES}                     | function.confirm.every
            'confirm':{'url':'ORIGIN/s','notFoundAfter':'0s',RULES}             | function.confirm.notFoundAfter
            'confirm':{'url':'ORIGIN/s','giveUpAfter':5,RULES}                  | function.confirm.giveUpAfter
            'confirm':{'url':'ORIGIN/s','successWhen':{'status':[404]}}         | function.confirm.successWhen.status
            'confirm':{'url':'ORIGIN/s','headers':{'Idempotency-Key':'a'},RULES} | function.confirm.headers.Idempotency-Key
            'confirm':{'url':'ORIGIN/s','successWhen':{'status':[200]},'failedWhen':{'status':[204]}} | function.confirm.failedWhen.status
            'body':'{a}','confirm':{'url':'ORIGIN/pay/now','method':'POST','body':'{a}',RULES} | would repeat the call
            'confirm':{'url':'ORIGIN/pay/now','method':'POST','body':'{item}',RULES} | would repeat the call
            'body':'{answer:/id}'                                               | function.body cannot use {answer:...}
            'probeUrl':'http://127.0.0.1:1/up'                                  | function.probeUrl must be on
            'probeUrl':'ORIGIN/{ref}'                                           | function.probeUrl cannot use
            'method':'GET','idempotent':false,'probeUrl':'ORIGIN/pay/now'       | function.probeUrl would repeat the call
            """)
    void aWrongSettingIsRefusedByName(String fields, String cause) {
        assertRefused(400, () -> function(fields.replace("RULES", RULES))).contains(cause);
    }

    @Test
    void aProbeGoesWithoutAnythingOfAnItem() {
        Task task = function(
                "'probeUrl':'ORIGIN/up','headers':{'Key':'k','Who':'{ref}','Idempotency-Key':'a'}",
                "'basicAuth':{'user':'a','password':'b'}",
                RULES);

        assertThat(kind(rig.call(Inquiring.probeOf(task)))).isEqualTo("Succeeded");

        Request probe = backend.requests().getFirst();
        assertThat(probe.method() + " " + probe.target()).isEqualTo("GET /up");
        assertThat(List.of("Key", "Authorization", "Who", "Idempotency-Key", "Sluice-Index"))
                .map(probe::header)
                .containsExactly("k", "Basic YTpi", null, null, null);
    }

    @Test
    void aProbeThatFailsSaysWhy() {
        for (int status : List.of(0, 302, 404, 429, 503)) {
            backend.behave(_ -> Response.status(status));
            assertThat(rig.call(Inquiring.probeOf(function("'probeUrl':'ORIGIN/up'")))
                            .error())
                    .startsWith(status == 0 ? "The connection broke" : "The backend answered " + status);
        }
        backend.behave(_ -> {
            new CountDownLatch(1).await();
            return Response.OK;
        });
        assertThat(rig.call(Inquiring.probeOf(function("'probeUrl':'ORIGIN/up','timeout':'50ms'")))
                        .error())
                .startsWith("Timed out");
    }

    /** Calls, and then asks about that call. A null target means that it must not be possible to ask. */
    private void assertAsks(Task task, String target) {
        Reply reply = rig.call(task, ITEM).reply();
        Inquiry inquiry = Inquiring.inquiryOf(task);

        ask(task, reply);

        assertThat(inquiry.usesAnswer()).isTrue();
        assertThat(inquiry.canAskAbout(reply)).isEqualTo(target != null);
        assertThat(backend.requests().stream().skip(1).map(Request::target))
                .isEqualTo(target == null ? List.of() : List.of(target));
    }

    private Outcome ask(Task task, Reply about) {
        return rig.call(Inquiring.inquiryOf(task).about(about), ITEM);
    }

    private Task function(String... fields) {
        return rig.http(
                backend.url() + "/pay/now",
                fields.length == 0
                        ? "'method':'POST'"
                        : String.join(",", fields).replace("ORIGIN", backend.url()));
    }

    private static String confirm(String url) {
        return "'confirm':{'url':'" + url + "'," + RULES + "}";
    }

    private void answer(int status, String body) {
        backend.behave(_ -> Response.json(status, json(body).toString()));
    }

    private static String kind(Outcome outcome) {
        return outcome.getClass().getSimpleName();
    }
}
