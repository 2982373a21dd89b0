package io.sluice.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;

class ClockEstimateTest {
    private final ClockEstimate estimate = new ClockEstimate();
    private final Random random = new Random(1);
    private long nanos = System.nanoTime();
    private long ahead = 1_800_000_000_000_000L;

    @Test
    void theTrueTimeLiesBetweenTheBoundsHoweverSlowSomeAnswersAre() {
        for (int i = 0; i < 10_000; i++) {
            read(1_000 + random.nextInt(3_000), random.nextInt(20) == 0 ? 3_000_000 : 1_000 + random.nextInt(3_000));
            nanos += random.nextInt(50_000_000);

            assertThat(clock())
                    .isBetween(estimate.atLeast(nanos), estimate.predict(nanos).micros());
        }
    }

    @Test
    void aWaitAtTheGateDoesNotSpoilAGoodReading() {
        read(1_000, 1_000);
        read(40_000, 5_000);

        assertThat(estimate.predict(nanos).micros() - clock()).isBetween(1_000L, 1_002L);
        assertThat(clock() - estimate.atLeast(nanos)).isBetween(1_000L, 1_002L);
    }

    @Test
    void aClockThatWasSetIsFollowedAtOnce() {
        for (long step : new long[] {60_000_000, -120_000_000}) {
            read(1_000, 1_000);
            ahead += step;
            read(1_000, 1_000);

            assertThat(clock())
                    .isBetween(estimate.atLeast(nanos), estimate.predict(nanos).micros());
        }
    }

    @Test
    void oldReadingsAreGivenUp() {
        read(10, 10);
        for (int second = 0; second < 6; second++) {
            nanos += 1_000_000_000;
            read(1_000, 1_000);
        }

        assertThat(estimate.predict(nanos).micros() - clock()).isGreaterThanOrEqualTo(1_000);
    }

    private void read(long microsThere, long microsBack) {
        long asked = nanos;
        nanos += microsThere * 1_000;
        long reading = clock();
        nanos += microsBack * 1_000;
        estimate.note(reading, asked, nanos);
    }

    private long clock() {
        return ahead + nanos / 1_000;
    }
}
