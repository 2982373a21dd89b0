package io.sluice.function.http;

import static io.sluice.function.http.Rig.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import io.sluice.function.Outcome;
import io.sluice.function.Outcome.MaybeApplied;
import io.sluice.function.Outcome.Refused;
import io.sluice.function.Outcome.Succeeded;
import io.sluice.function.Outcome.Withdrawn;
import io.sluice.function.Reply;
import io.sluice.function.Task;
import io.sluice.function.run.SleepFunction;
import io.sluice.json.Json;
import io.sluice.testing.Backend;
import io.sluice.testing.Backend.Response;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.slf4j.LoggerFactory;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

class SleepAndNagTest {
    private final Rig rig = new Rig();

    @AutoClose
    private final Backend backend = new Backend();

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void sleepLogsTheItemOnOneLineWaitsAndReturnsIt(CapturedOutput log) {
        // Servers that other tests start in this JVM turn the log down.
        Logger logger = (Logger) LoggerFactory.getLogger(SleepFunction.class);
        logger.setLevel(Level.INFO);
        long start = System.nanoTime();

        Outcome outcome = rig.call(rig.accept("{'type':'sleep','duration':'50ms'}"), "[1.10,\n2]");

        logger.setLevel(null);
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(Duration.ofMillis(50));
        assertThat(outcome).isEqualTo(new Succeeded(new Reply(null, json("[1.10,\n2]"), false)));
        assertThat(log).contains("Item 7 of batch b1: [1.10, 2]");
    }

    @Test
    void sleepCutsALargeItemLikeAnyOutput() {
        Outcome outcome = rig.call(rig.accept("{'type':'sleep','duration':'0s'}"), "1".repeat(70_000));

        assertThat(outcome.reply()).isEqualTo(new Reply(null, Json.string("1".repeat(65_536)), true));
    }

    @Test
    void anInterruptedWaitIsWithdrawn() {
        assertThat(rig.start(rig.accept("{'type':'sleep','duration':'1h'}"), "1")
                        .interrupt())
                .isEqualTo(new Withdrawn());
        assertThat(rig.start(nag("1h"), "1").interrupt()).isEqualTo(new Withdrawn());
        assertThat(backend.requests()).isEmpty();
    }

    @Test
    void nagPostsTheItemAgainAndAgain() {
        assertThat(rig.call(nag("1ms"), "{'n':1}")).isInstanceOf(Succeeded.class);
        assertThat(backend.requests())
                .extracting(request -> request.method() + request.body())
                .containsExactly("POST{\"n\":1}", "POST{\"n\":1}", "POST{\"n\":1}");
    }

    @Test
    void aNagRefusedAfterAPostWentThroughDoesNotCountAsNotApplied() {
        backend.behave(_ -> Response.status(backend.requests().size() == 2 ? 200 : 400));

        assertThat(rig.call(nag("1ms"))).isInstanceOf(Refused.class);
        assertThat(rig.call(nag("1ms"))).isInstanceOf(MaybeApplied.class);
    }

    @Test
    void aStoppedNagHoldsItsSlotUntilThePostUnderWayIsAnswered() {
        CountDownLatch answer = new CountDownLatch(1);
        backend.behave(_ -> {
            answer.await();
            return Response.OK;
        });
        Rig.Running nag = rig.start(nag("1ms"), "1");
        await().until(() -> backend.open() == 1);

        nag.thread().interrupt();

        await().during(Duration.ofMillis(100)).until(() -> !nag.outcome().isDone());
        answer.countDown();
        assertThat(nag.outcome().join()).isEqualTo(new Withdrawn());
        assertThat(backend.requests()).hasSize(1);
    }

    private Task nag(String every) {
        return rig.accept("{'type':'nag','url':'%s','every':'%s','times':3}".formatted(backend.url(), every));
    }
}
