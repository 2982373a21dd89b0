package io.sluice.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.function.Outcome;
import io.sluice.function.Reply;
import io.sluice.function.Terms;
import java.time.Duration;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A throttle in front of a model backend, on a made-up clock. */
class ThrottleTest {
    private static final int CAP = 64;
    private static final long MICROS = 1_000;
    private static final Outcome OK = new Outcome.Succeeded(Reply.NONE);
    private static final Outcome REFUSED = new Outcome.NotApplied(Reply.NONE, "429", true, Duration.ZERO);

    private static final Claim FIRST_TRY =
            new Claim(Purpose.CALL, 0, 0, 0, 1, 0, false, false, Terms.Effect.ONCE_ONLY, 0, 0, null);

    private record Call(long startedAt, long endsAt, boolean served) {}

    /** Shares of the backend's capacity, or of the cap if that is less, and of all calls. */
    private record Figures(double busy, double refused) {}

    @ParameterizedTest
    @CsvSource({
        "8, 20000, 200",
        "8, 20000, 5000",
        "8, 20000, 20000",
        "8, 1000000, 1000",
        "1, 20000, 200",
        "50, 20000, 200"
    })
    void aBackendIsKeptBusyAndSeldomHasToRefuse(int bears, long callMicros, long refusalMicros) {
        for (int seed = 0; seed < 10; seed++) {
            Figures figures = run(new Random(seed), bears, 0, callMicros * MICROS, refusalMicros * MICROS);
            assertThat(figures.busy()).isGreaterThan(0.8);
            assertThat(figures.refused()).isLessThan(0.1);
        }
    }

    @ParameterizedTest
    @CsvSource({"0.01, 0.9", "0.05, 0.9", "0.1, 0.9", "0.2, 0.85"})
    void scatteredRefusalsHardlySlowTheRest(double share, double leastBusy) {
        for (int seed = 0; seed < 10; seed++) {
            assertThat(run(new Random(seed), CAP, share, 20_000 * MICROS, 20_000 * MICROS)
                                    .busy()
                            / (1 - share))
                    .isGreaterThan(leastBusy);
        }
    }

    private static Figures run(Random random, int bears, double scattered, long callTime, long refusalTime) {
        Throttle throttle = new Throttle();
        PriorityQueue<Call> open = new PriorityQueue<>(Comparator.comparingLong(Call::endsAt));
        long end = 500 * callTime * Math.max(1, 8 / bears);
        int serving = 0;
        double served = 0;
        double refused = 0;
        for (long now = 0; now < end; ) {
            while (open.size() < CAP && throttle.admits(now)) {
                boolean serves = serving < bears && random.nextDouble() >= scattered;
                long time = (long) ((serves ? callTime : refusalTime) * random.nextDouble(0.9, 1.1));
                open.add(new Call(now, now + time, serves));
                serving += serves ? 1 : 0;
                throttle.claimed();
                throttle.started();
            }
            Call call = open.poll();
            now = call == null ? throttle.reopensAt(now) : call.endsAt();
            if (call != null) {
                throttle.ended(new CallResult(FIRST_TRY, _ -> OK, call.served() ? OK : REFUSED, call.startedAt(), now));
                serving -= call.served() ? 1 : 0;
                served += call.served() ? 1 : 0;
                refused += call.served() ? 0 : 1;
            }
        }
        return new Figures(served * callTime / end / bears, refused / (served + refused));
    }
}
