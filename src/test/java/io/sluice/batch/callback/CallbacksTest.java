package io.sluice.batch.callback;

import static io.sluice.batch.Batches.ECHO;
import static io.sluice.batch.Batches.http;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sluice.batch.Batches;
import io.sluice.testing.Backend;
import io.sluice.testing.Backend.Request;
import io.sluice.testing.Backend.Response;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import io.sluice.testing.TestStore;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(StoreKind.class)
public class CallbacksTest {
    private static final byte[] KEY = "thirty-two bytes of shared key..".getBytes(UTF_8);

    @AutoClose
    private final Backend receiver = new Backend();

    private final StoreKind kind;

    CallbacksTest(StoreKind kind) {
        this.kind = kind;
    }

    @Test
    void theBatchIsSentEachTimeItEnds() {
        try (Backend bank = new Backend(request -> Response.status(request.attempt() == 1 ? 400 : 200))) {
            Batches batches = Batches.inNewPool(Server.shared(kind).api(), http(bank.url()));
            String batch = batches.run(calling(receiver) + ",\"name\":\"Zoë {item}\"");
            until(() -> receiver.requests().size() == 1);
            String failed = batches.api().get(batch).body();

            batches.api().post(batch + "/retry").expect(200);
            until(() -> receiver.requests().size() == 2);

            Request first = receiver.requests().getFirst();
            Request second = receiver.requests().getLast();
            assertThat(first.method() + " " + first.target()).isEqualTo("POST /done?a=%7B");
            assertThat(first.header("Content-Type")).isEqualTo("application/json");
            assertThat(first.body()).isEqualTo(failed).contains("\"state\":\"failed\"");
            assertThat(first.header("webhook-signature")).isNull();
            assertThat(second.body()).contains("\"state\":\"succeeded\"");
            assertThat(second.header("webhook-id")).isNotEqualTo(first.header("webhook-id"));
        }
    }

    @Test
    void theBatchIsSentAgainWhenResolvingChangesHowItEnded() {
        try (Backend bank = new Backend(request -> Response.status(request.attempt() == 1 ? 500 : 200))) {
            Batches batches = Batches.inNewPool(Server.shared(kind).api(), http(bank.url()));
            String batch = batches.run("\"items\": [0, 1], \"callbackUrl\": \"" + receiver.url() + "\"");
            until(() -> receiver.requests().size() == 1);

            resolve(batches, batch, "\"indexes\": [0], \"state\": \"succeeded\"");
            String settled = resolve(batches, batch, "\"indexes\": [1], \"state\": \"failed\"");
            until(() -> receiver.requests().size() == 2);
            String corrected =
                    resolve(batches, batch, "\"indexes\": [1], \"from\": \"failed\", \"state\": \"succeeded\"");
            until(() -> receiver.requests().size() == 3);
            // For a moment, within the commit, this batch has ended as failed. That is not reported.
            resolve(
                    batches,
                    batch,
                    "\"indexes\": [1], \"from\": \"succeeded\", \"state\": \"failed\", \"retry\": true");
            String retried = batches.api().get(batch + "?wait=30s").body();
            until(() -> receiver.requests().size() >= 4);

            assertThat(receiver.requests().stream().skip(1).map(Request::body))
                    .containsExactly(settled, corrected, retried);
        }
    }

    private static String resolve(Batches batches, String batch, String fields) {
        return batches.api()
                .post(batch + "/resolve", "{" + fields + "}")
                .expect(200)
                .body();
    }

    @Test
    void aReceiverThatHangsGetsEightCallsAtOnceAndHoldsUpNoOther() {
        Semaphore answers = new Semaphore(0);
        try (Backend hung = new Backend(_ -> {
            answers.acquire();
            return Response.OK;
        })) {
            Batches batches = Batches.inNewPool(Server.shared(kind).api(), ECHO);
            batches.run(calling(hung));
            until(() -> hung.open() == 1);
            for (int i = 1; i < 20; i++) {
                batches.run(calling(hung));
            }
            // With this answer, the other 19 are all due at once.
            answers.release();
            until(() -> hung.open() >= 8);

            batches.run(calling(receiver));

            until(() -> receiver.requests().size() == 1);
            answers.release(1_000);
            until(() -> hung.requests().stream().map(Request::body).distinct().count() == 20);
            assertThat(hung.peak()).isEqualTo(8);
        }
    }

    @Test
    void aSlowCallbackHoldsUpNoOtherToTheSameReceiver() {
        Semaphore slowAnswer = new Semaphore(0);
        Semaphore firstCall = new Semaphore(1);
        receiver.behave(_ -> {
            if (firstCall.tryAcquire()) {
                slowAnswer.acquire();
            }
            return Response.OK;
        });
        Server server = Server.shared(kind);
        Batches batches = Batches.inNewPool(server.api(), ECHO);
        batches.run(calling(receiver));
        until(() -> firstCall.availablePermits() == 0);

        for (int i = 0; i < 10; i++) {
            batches.run(calling(receiver));
        }

        until(() -> receiver.requests().size() >= 11);
        slowAnswer.release();
        // Had the others waited for its timeout, it would be sent again.
        until(() -> server.store().rowsIn("callbacks WHERE origin = '" + receiver.url() + "'") == 0);
        assertThat(receiver.requests()).hasSize(11);
    }

    @Test
    void aCallbackThatIsAnsweredGoneIsNotSentAgain() {
        Server server = Server.shared(kind);
        receiver.behave(_ -> Response.status(410));

        Batches.inNewPool(server.api(), ECHO).run(calling(receiver));

        until(() -> !receiver.requests().isEmpty());
        until(() -> receiver.requests().size() > 1
                || server.store().rowsIn("callbacks WHERE origin = '" + receiver.url() + "'") == 0);
        assertThat(receiver.requests()).hasSize(1);
    }

    @Test
    void aCallbackIsSignedAndOwedAcrossRestartsUntilItIsTakenOrGivenUp() throws GeneralSecurityException {
        TestStore store = new TestStore(kind);
        String secret = "--sluice.webhook-secret=whsec_" + Base64.getEncoder().encodeToString(KEY);
        receiver.behave(_ -> new Response(307, Map.of("Location", receiver.url() + "/elsewhere"), new byte[0]));
        try (Backend dead = new Backend(_ -> Response.status(500))) {
            try (Server server = new Server(store, secret)) {
                Batches batches = Batches.inNewPool(server.api(), ECHO);
                server.api().delete(batches.run(calling(receiver))).expect(204);
                batches.run(calling(dead));
                until(() -> receiver.requests().size() >= 2 && !dead.requests().isEmpty());
            }
            int beforeRestart = receiver.requests().size();
            receiver.behave(_ -> Response.OK);

            try (Server _ = new Server(store, secret)) {
                until(() -> store.rowsIn("callbacks") == 1);
                assertThat(receiver.requests()).hasSizeGreaterThan(beforeRestart);

                store.advanceClock(Duration.ofDays(4));
                until(() -> store.rowsIn("callbacks") == 0);
            }
        }

        assertThat(receiver.requests()).extracting(Request::target).containsOnly("/done?a=%7B");
        assertThat(receiver.requests().stream()
                        .map(request -> request.header("webhook-id"))
                        .distinct())
                .hasSize(1);
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(KEY, "HmacSHA256"));
        for (Request request : receiver.requests()) {
            String signed =
                    request.header("webhook-id") + "." + request.header("webhook-timestamp") + "." + request.body();
            assertThat(request.header("webhook-signature"))
                    .isEqualTo("v1," + Base64.getEncoder().encodeToString(mac.doFinal(signed.getBytes(UTF_8))));
        }
    }

    static String calling(Backend receiver) {
        return "\"items\":[1],\"callbackUrl\":\"" + receiver.url() + "/done?a=%7B\"";
    }

    public static void until(Callable<Boolean> condition) {
        await().atMost(Duration.ofSeconds(60))
                .pollInterval(Duration.ofMillis(20))
                .until(condition);
    }
}
