package io.sluice.access;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.testing.Answer;
import io.sluice.testing.Api;
import io.sluice.testing.RawConnection;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import io.sluice.testing.TestStore;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

class SlowClientsTest {
    private static final String TOKEN = "Bearer " + Guarded.secret("root");
    private static final String POST = "POST /locks/slow HTTP/1.1\r\nHost: localhost\r\n";
    private static final String JSON = POST + "Content-Type: application/json\r\nAuthorization: " + TOKEN + "\r\n";
    private static final Server SERVER = new Server(
            new TestStore(StoreKind.SQLITE),
            "--server.tomcat.connection-timeout=2s",
            "--sluice.tokens.root.secret=" + Guarded.secret("root"),
            "--sluice.tokens.root.scopes=admin");

    private final Api api = SERVER.api().with("Authorization", TOKEN);

    @AfterAll
    static void stop() {
        SERVER.close();
    }

    @Test
    void aTrickleIsCutOffAtAnyPointButALongPollIsNot() {
        api.post("/locks/busy", "{\"ttl\": \"4s\"}").expect(201);
        var waiter = api.async(same -> same.post("/locks/busy", "{\"wait\": \"1m\"}"));

        List<CompletableFuture<Void>> trickles = Stream.of(
                        "POST /locks/",
                        POST + "Padding: ",
                        JSON + "Content-Length: 100000\r\n\r\n{\"owner\": \"",
                        POST + "Content-Length: 100000\r\n\r\n")
                .map(start ->
                        CompletableFuture.runAsync(() -> assertTrickleIsCutOff(start), Thread::startVirtualThread))
                .toList();

        trickles.forEach(CompletableFuture::join);
        waiter.join().expect(201);
        api.get("/locks/slow").expect(404);
    }

    @Test
    void anEndlessRequestIsRefusedWithoutWaitingForItsEnd() {
        String chunks = "Transfer-Encoding: chunked\r\n\r\n" + ("10000\r\n" + " ".repeat(0x10000) + "\r\n").repeat(24);
        answerTo(POST + "Padding: a\r\n".repeat(700)).expectProblem(400, "invalid-request");
        answerTo(JSON + chunks).expectProblem(413, "too-large", "1 MiB");
        answerTo(POST + chunks).expectProblem(401, "unauthorized");
        api.get("/locks/slow").expect(404);
    }

    @Test
    void aSlowBodyThatKeepsComingIsRead() throws InterruptedException {
        try (RawConnection connection = new RawConnection(SERVER.port())) {
            connection.send(JSON.replace("slow", "steady") + "Content-Length: 200002\r\n\r\n{");
            for (int i = 0; i < 20; i++) {
                connection.send(" ".repeat(10_000));
                Thread.sleep(175);
            }
            connection.send("}").read().expect(201);
        }
    }

    private static Answer answerTo(String unfinished) {
        try (RawConnection connection = new RawConnection(SERVER.port())) {
            return connection.send(unfinished).read();
        }
    }

    private static void assertTrickleIsCutOff(String start) {
        try (RawConnection connection = new RawConnection(SERVER.port()).send(start)) {
            ThrowingCallable trickle = () -> {
                for (int i = 0; i < 600; i++) {
                    connection.send("a");
                    Thread.sleep(100);
                }
            };
            assertThatThrownBy(trickle, "Sluice never hung up on %s", start).isInstanceOf(UncheckedIOException.class);
        }
    }
}
