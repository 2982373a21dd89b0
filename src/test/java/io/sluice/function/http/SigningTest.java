package io.sluice.function.http;

import static io.sluice.function.http.Rig.assertRefused;
import static io.sluice.function.http.Rig.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.common.Caller;
import io.sluice.common.Origin;
import io.sluice.function.Field;
import io.sluice.function.Outcome.NeverSent;
import io.sluice.function.Reply;
import io.sluice.function.Task;
import io.sluice.function.run.Inquiring;
import io.sluice.json.Json;
import io.sluice.json.JsonView;
import io.sluice.testing.Backend;
import io.sluice.testing.Backend.Request;
import io.sluice.testing.Backend.Response;
import java.net.URI;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.Signature;
import java.time.Instant;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Set;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Signatures, Basic credentials and secrets in bodies. */
class SigningTest {
    private static final String SENT = "'headers':{'Sig':'{request:signature}'}";

    private final Rig rig = new Rig();

    @AutoClose
    private final Backend backend = new Backend();

    @BeforeEach
    void setSecret() {
        secret("Jefe");
    }

    /** The second test case of RFC 4231. */
    @ParameterizedTest
    @CsvSource({"hmac-sha256,5bdcc146bf60754e6a042426089575c7,64", "hmac-sha512,164b7a7bfcf819e2e395fbe73b56e0a3,128"})
    void byDefaultTheBodyIsSignedInHex(String algorithm, String beginning, int length) {
        Task task = rig.http(
                backend.url(),
                SENT,
                "'bodyType':'text','body':'{item}'",
                "'sign':{'algorithm':'" + algorithm + "','secret':'k'}");

        rig.call(task, "'what do ya want for nothing?'");

        assertThat(backend.requests().getFirst().header("Sig"))
                .startsWith(beginning)
                .hasSize(length);
    }

    @Test
    void everyRequestIsSignedAnewOverWhatItSends() throws Exception {
        Task task = rig.http(
                backend.url() + "/pay/{item}?n={request:nonce}",
                "'body':{'é':'{secret:k}','at':'{number:request:timestamp}'}",
                "'headers':{'Sig':'{request:signature}','At':'{request:timestamp}','Nonce':'{request:nonce}',"
                        + "'Digest':'{request:bodySha256}'}",
                "'sign':{'algorithm':'hmac-sha256','secret':'k','encoding':'base64',"
                        + "'text':'{request:method} {request:path} {request:timestamp} {request:nonce} {request:body}'}",
                "'probeUrl':'" + backend.url() + "/up'",
                "'confirm':{'url':'" + backend.url() + "/s/{item}','successWhen':{'status':[200]}}");
        long before = Instant.now().getEpochSecond();

        rig.callAtOnce(task, 20);
        rig.call(Inquiring.inquiryOf(task).about(Reply.NONE));
        rig.call(Inquiring.probeOf(task));

        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec("Jefe".getBytes(UTF_8), "HmacSHA256"));
        for (Request sent : backend.requests()) {
            String text = String.join(
                    " ", sent.method(), sent.target(), sent.header("At"), sent.header("Nonce"), sent.body());
            assertThat(Base64.getDecoder().decode(sent.header("Sig"))).isEqualTo(mac.doFinal(text.getBytes(UTF_8)));
            assertThat(HexFormat.of().parseHex(sent.header("Digest")))
                    .isEqualTo(MessageDigest.getInstance("SHA-256")
                            .digest(sent.body().getBytes(UTF_8)));
            assertThat(Long.parseLong(sent.header("At")))
                    .isBetween(before, Instant.now().getEpochSecond());
        }
        assertThat(backend.requests())
                .map(sent -> sent.header("Nonce"))
                .hasSize(22)
                .doesNotHaveDuplicates();
        Request call = backend.requests().getFirst();
        assertThat(call.target()).isEqualTo("/pay/1?n=" + call.header("Nonce"));
        assertThat(call.body()).isEqualTo("{\"é\":\"Jefe\",\"at\":" + call.header("At") + "}");
    }

    @Test
    void anRsaKeyIsReadFromPemAndAgainWhenItChanges() throws Exception {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(1024);
        String[] fields = {SENT, "'sign':{'algorithm':'rsa-sha256','secret':'k'}"};
        assertRefused(400, () -> rig.http(backend.url(), fields))
                .contains("function.sign.secret", "RSA private key")
                .doesNotContain("Jefe");

        for (int round = 0; round < 2; round++) {
            KeyPair pair = generator.generateKeyPair();
            secret("-----BEGIN PRIVATE KEY-----\n"
                    + Base64.getMimeEncoder().encodeToString(pair.getPrivate().getEncoded())
                    + "\n-----END PRIVATE KEY-----\n");
            rig.call(rig.http(backend.url(), fields), "'é'");

            Signature signature = Signature.getInstance("SHA256withRSA");
            signature.initVerify(pair.getPublic());
            signature.update("\"é\"".getBytes(UTF_8));
            assertThat(signature.verify(
                            HexFormat.of().parseHex(backend.requests().getLast().header("Sig"))))
                    .isTrue();
        }
        Task task = rig.http(backend.url(), fields);
        secret("spoilt");
        assertThat(rig.call(task)).isInstanceOf(NeverSent.class);
    }

    @Test
    void aSecretThatAHeaderCannotCarryIsRefusedOrMakesItemsWait() {
        String header = "'headers':{'Key':'{secret:k}'}";
        Task task = rig.http(backend.url(), header);
        secret("two\nlines");

        assertThat(rig.call(task)).isInstanceOf(NeverSent.class).asString().doesNotContain("lines");
        assertRefused(400, () -> rig.http(backend.url(), header)).contains("sluice.secrets.k", "printable ASCII");
        assertThat(backend.requests()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"shop", "{who}"})
    void basicCredentialsAreSentAndHiddenInEveryForm(String user) {
        backend.behave(request -> Response.json(401, request.header("Authorization") + " shop:written-out-Jefe"));
        Task task = rig.http(backend.url(), "'basicAuth':{'user':'" + user + "','password':'written-out-{secret:k}'}");

        assertThat(rig.call(task, "{'who':'shop'}").reply().output())
                .isEqualTo(Json.string("Basic [hidden] shop:[hidden][hidden]"));
        assertThat(backend.requests().getFirst().header("Authorization"))
                .isEqualTo("Basic " + Base64.getEncoder().encodeToString("shop:written-out-Jefe".getBytes(UTF_8)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            json | {'k':'{secret:k}','l':'<{secret:k}'}  | {"k":"[hidden]","l":"<[hidden]"}
            form | {'k':'{secret:k}'}                    | k=[hidden]
            xml  | '<k>{secret:k}</k>'                   | <k>[hidden]</k>
            text | '{secret:k}'                          | [hidden]
            """)
    void aSecretInABodyShowsNeitherInADryRunNorInAnEcho(String type, String body, String shown) {
        secret("a b&<\"'é€\n😀/z");
        backend.behave(request -> Response.json(200, request.body()));
        Task task = rig.http(backend.url(), "'bodyType':'" + type + "','body':" + body);

        assertThat(JsonView.of(((RequestTemplate.Preview) task.preview(json("1"))).body())
                        .text())
                .isEqualTo(shown);
        assertThat(JsonView.of(rig.call(task).reply().output()).text()).isEqualTo(shown);
        assertThat(backend.requests().getFirst().body()).doesNotContain("hidden");
    }

    @Test
    void answersHideBasicCredentialsAndAnInquirysHeaders() {
        String function =
                "{'basicAuth':{'user':'%1$s','password':'%1$s'},'confirm':{'headers':{'A':'%1$s'},'every':'1s'}}";

        assertThat(rig.functions.redacted(json(function.formatted("hush"))))
                .isEqualTo(json(function.formatted("[hidden]")));
    }

    @Test
    void theFieldsOfCredentialsAreCheckedAndListed() {
        Task task = rig.http(
                backend.url(),
                SENT,
                "'basicAuth':{'user':'{who}','password':''}",
                "'sign':{'algorithm':'hmac-sha256','secret':'k','text':'{minor:sum}'}");

        assertThat(task.fields()).containsExactly(new Field("who", false), new Field("sum", true));
        assertRefused(400, () -> task.check(json("{'who':'a:b','sum':1}")))
                .contains("function.basicAuth.user", "colon");
        assertRefused(400, () -> task.check(json("{'who':'a'}"))).contains("function.sign.text", "\"sum\" is missing");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'body':'{secret:NAME}'
            'basicAuth':{'user':'a','password':'{secret:NAME}'}
            'headers':{'S':'{request:signature}'},'sign':{'algorithm':'hmac-sha256','secret':'NAME'}
            'confirm':{'url':'URL/s','body':'{secret:NAME}','successWhen':{'status':[200]}}
            'confirm':{'url':'URL/s','headers':{'K':'{secret:NAME}'},'successWhen':{'status':[200]}}
            """)
    void onlyAnAdminMayUseASecretOrLearnWhichExist(String fields) {
        Caller tenant = new Caller("tenant", false, null, null, Set.of(Origin.of(URI.create(backend.url()))));
        String function = ("{'type':'http','url':'URL'," + fields + "}").replace("URL", backend.url());

        for (String name : Set.of("k", "unset")) {
            assertRefused(403, () -> rig.functions.accept(json(function.replace("NAME", name)), tenant))
                    .endsWith("needs a token with the admin scope.");
        }
        assertRefused(400, () -> rig.accept(function.replace("NAME", "unset"))).contains("unset is not set");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'sign':{'algorithm':'md5','secret':'k'}                                  | function.sign.algorithm must be one of
            'sign':{'algorithm':'hmac-sha256'}                                       | function.sign.secret is required
            'sign':{'algorithm':'hmac-sha256','secret':'k','encoding':'b32'}         | function.sign.encoding
            'sign':{'algorithm':'hmac-sha256','secret':'k'}                          | function.sign needs a header
            'sign':{'algorithm':'hmac-sha256','secret':'k','text':'{request:signature}'} | function.sign.text cannot use
            'headers':{'S':'{request:signature}'}                                    | function.sign is required
            'headers':{'S':'{request:host}'}                                         | function.headers.S cannot use
            'headers':{'Idempotency-Key':'{request:nonce}'}                          | the same on every attempt
            'body':'{number:secret:k}'                                               | cannot be read as a number
            'basicAuth':{'user':'a'}                                                 | function.basicAuth.password is required
            'basicAuth':{'user':'a:hush','password':''}                              | function.basicAuth.user has a colon
            'basicAuth':{'user':'a','password':'[hidden]'}                           | Send the value
            'basicAuth':{'user':'a','password':'hush'},'oauth2':'x'                  | function.basicAuth must not
            'basicAuth':{'user':'a','password':''},'headers':{'Authorization':'hush'} | function.basicAuth sets
            """)
    void aWrongSettingIsRefusedByName(String fields, String cause) {
        assertRefused(400, () -> rig.http(backend.url(), fields))
                .contains(cause)
                .doesNotContain("hush", "Jefe");
    }

    private void secret(String value) {
        rig.environment.setProperty("sluice.secrets.k", value);
    }
}
