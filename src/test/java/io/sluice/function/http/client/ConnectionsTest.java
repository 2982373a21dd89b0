package io.sluice.function.http.client;

import static io.sluice.function.http.client.RawBackend.OK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sluice.function.Outcome;
import io.sluice.function.Outcome.MaybeApplied;
import io.sluice.function.Outcome.NeverSent;
import io.sluice.function.Outcome.Refused;
import io.sluice.function.Outcome.Succeeded;
import io.sluice.function.Outcome.Withdrawn;
import io.sluice.function.Reply;
import io.sluice.function.Task;
import io.sluice.function.http.Rig;
import io.sluice.json.Json;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Where "never sent" ends and "maybe applied" begins, against backends with every kind of manners. */
class ConnectionsTest {
    private final Rig rig = new Rig();

    @AutoClose
    private RawBackend backend;

    static Stream<Named<RawBackend.Script>> healthyClosers() {
        return Stream.of(
                Named.of("says that it closes", peer -> {
                    peer.read();
                    peer.write("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 0\r\n\r\n");
                }),
                Named.of("ends the body by closing", peer -> {
                    peer.read();
                    peer.write("HTTP/1.0 200 OK\r\n\r\nok");
                }),
                Named.of("closes a moment after each answer, unannounced", peer -> {
                    peer.read();
                    peer.write(OK);
                    Thread.sleep(1);
                }),
                Named.of("closes after 2 ms of silence", peer -> {
                    peer.read();
                    peer.write(OK);
                    peer.socket.setSoTimeout(2);
                    peer.answerAll(OK);
                }));
    }

    @ParameterizedTest
    @MethodSource("healthyClosers")
    void aBackendThatClosesConnectionsLeavesNothingInDoubt(RawBackend.Script manners) throws Exception {
        Task task = serve(manners);

        int calls = 0;
        for (long start = System.nanoTime(); System.nanoTime() - start < 2 * IdleReusePolicy.TRIAL; calls += 4) {
            assertThat(rig.callAtOnce(task, 4)).hasOnlyElementsOfType(Succeeded.class);
            Thread.sleep(calls / 4 % 4);
        }

        assertThat(backend.requests).hasValue(calls);
    }

    @Test
    void aBackendThatReadsAPostAndHangsUpGetsItOnceEvenOnAReusedConnection() throws Exception {
        AtomicBoolean hangUp = new AtomicBoolean();
        Task task = serve(peer -> {
            for (peer.read(); !hangUp.get(); peer.read()) {
                peer.write(OK);
            }
        });
        callUntilReused(task);
        hangUp.set(true);

        for (int i = 0; i < 2; i++) {
            int before = backend.requests.get();
            assertThat(rig.call(task))
                    .isInstanceOfSatisfying(
                            MaybeApplied.class,
                            outcome -> assertThat(outcome.needsCooldown()).isTrue());
            assertThat(backend.requests).hasValue(before + 1);
        }
    }

    @Test
    void aConnectionThatWasClosedWhileKeptIsNotUsed() throws Exception {
        AtomicBoolean close = new AtomicBoolean();
        Task task = serve(peer -> {
            boolean last;
            do {
                peer.read();
                last = close.get();
                peer.write(OK);
            } while (!last);
        });
        callUntilReused(task);
        close.set(true);
        rig.call(task);
        await().pollInterval(Duration.ofMillis(1)).until(() -> backend.open.get() == 0);

        assertThat(rig.call(task)).isInstanceOf(Succeeded.class);
    }

    @Test
    void aBackendThatServesOneConnectionAtATimeGetsToEveryCall() throws Exception {
        Lock worker = new ReentrantLock(true);
        Task task = serve(peer -> {
            worker.lock();
            try {
                peer.answerAll(OK);
            } finally {
                worker.unlock();
            }
        });
        callUntilReused(task);
        AtomicBoolean busy = new AtomicBoolean(true);
        Thread steadyCaller = Thread.startVirtualThread(() -> {
            while (busy.get()) {
                rig.call(task);
            }
        });

        try {
            assertThat(rig.callAtOnce(task, 64)).hasOnlyElementsOfType(Succeeded.class);
        } finally {
            busy.set(false);
            steadyCaller.join();
        }
        assertThat(rig.callAtOnce(task, 64)).hasOnlyElementsOfType(Succeeded.class);
    }

    @Test
    void idleConnectionsAreClosed() throws Exception {
        callUntilReused(serve(peer -> peer.answerAll(OK)));

        await().until(() -> backend.open.get() == 0);
    }

    @Test
    void surplusBytesAreNeverTakenForTheNextAnswer() throws Exception {
        AtomicBoolean surplus = new AtomicBoolean();
        Task task = serve(peer -> {
            while (true) {
                peer.read();
                peer.write(surplus.get() ? OK + "HTTP/1.1 400 No\r\nContent-Length: 0\r\n\r\n" : OK);
            }
        });
        callUntilReused(task);
        surplus.set(true);

        assertThat(Stream.of(rig.call(task), rig.call(task))).hasOnlyElementsOfType(Succeeded.class);
    }

    @Test
    void interimAnswersAndChunksAreUnderstood() throws Exception {
        String hints = "HTTP/1.1 103 Early Hints\r\n\r\n";
        String chunks = "1\r\n[\r\n2\r\n1]\r\n0\r\n\r\n";
        Task task =
                serve(peer -> peer.answerAll(hints + "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n" + chunks));
        callUntilReused(task);

        assertThat(rig.call(task).reply().output()).isEqualTo(Json.of("[1]"));
    }

    @Test
    void aRefusedConnectionWasNeverSent() throws Exception {
        Task task = serve(_ -> {});
        backend.close();

        await().untilAsserted(() -> assertThat(rig.call(task))
                .isInstanceOfSatisfying(
                        NeverSent.class,
                        outcome -> assertThat(outcome.error()).contains(backend.url(), "Connection refused")));
    }

    @Test
    void aHandshakeThatStallsWasNeverSent() throws Exception {
        backend = new RawBackend(_ -> Thread.sleep(Duration.ofHours(1)));
        String url = backend.url().replace("http:", "https:");

        Rig.Running call = rig.start(rig.http(url), "1");
        await().until(() -> backend.connections.get() == 1);

        assertThat(call.interrupt()).isEqualTo(new Withdrawn());
        assertThat(rig.call(rig.http(url, "'timeout':'50ms'")))
                .isEqualTo(new NeverSent("Timed out after 50ms, before the call could be sent."));
    }

    @Test
    void aCallInterruptedAfterItWasSentLingers() throws Exception {
        Rig.Running call = rig.start(
                serve(peer -> {
                    peer.read();
                    peer.read();
                }),
                "1");
        await().until(() -> backend.requests.get() == 1);

        assertThat(call.interrupt())
                .isEqualTo(new MaybeApplied(Reply.NONE, "Interrupted after the call was sent.", false, true));
        await().until(() -> backend.open.get() == 0);
    }

    @Test
    void theTimeoutCoversATrickledBody() throws Exception {
        Task task = serve(
                peer -> {
                    peer.read();
                    peer.write("HTTP/1.1 200 OK\r\nContent-Length: 60000\r\n\r\n");
                    while (true) {
                        peer.write("x");
                        Thread.sleep(10);
                    }
                },
                "'timeout':'1s'");

        assertThat(rig.call(task))
                .isEqualTo(new MaybeApplied(new Reply(200, null, false), "Timed out after 1s.", true, true));
    }

    @Test
    void aBodyThatBreaksOffIsInDoubt() throws Exception {
        Task task = serve(peer -> {
            peer.read();
            peer.write("HTTP/1.1 200 OK\r\nContent-Length: 10\r\n\r\nhalf");
        });

        assertThat(rig.call(task)).isInstanceOf(MaybeApplied.class);
    }

    @ParameterizedTest
    @CsvSource({"'\r\n\r\n', Succeeded", "'\r\nEndless: ', MaybeApplied"})
    void anEndlessAnswerIsCutOff(String afterStatus, String kind) throws Exception {
        Task task = serve(peer -> {
            peer.read();
            peer.write("HTTP/1.1 200 OK" + afterStatus);
            while (true) {
                peer.write("x".repeat(8_192));
            }
        });

        Outcome outcome = rig.call(task);

        assertThat(outcome.getClass().getSimpleName()).isEqualTo(kind);
        assertThat(String.valueOf(outcome.error())).doesNotContain("Timed out");
        await().until(() -> backend.open.get() == 0);
    }

    @Test
    void aRefusalThatComesBeforeALargeRequestIsReadStillCounts() throws Exception {
        Task task = serve(peer -> {
            int _ = peer.socket.getInputStream().read();
            peer.write("HTTP/1.1 413 Too Large\r\nContent-Length: 0\r\n\r\n");
        });

        assertThat(rig.call(task, "1".repeat(8_000_000))).isInstanceOf(Refused.class);
    }

    @Test
    void aThousandCallsAreOpenAtOnce() throws Exception {
        CountDownLatch all = new CountDownLatch(1_000);
        Task task = serve(peer -> {
            peer.read();
            all.countDown();
            all.await();
            peer.write(OK);
        });

        assertThat(rig.callAtOnce(task, 1_000)).hasOnlyElementsOfType(Succeeded.class);
    }

    private Task serve(RawBackend.Script script, String... fields) throws IOException {
        backend = new RawBackend(script);
        return rig.http(backend.url(), fields);
    }

    private void callUntilReused(Task task) {
        await().pollInterval(Duration.ofMillis(10)).until(() -> {
            assertThat(rig.call(task)).isInstanceOf(Succeeded.class);
            return backend.requests.get() > backend.connections.get();
        });
    }
}
