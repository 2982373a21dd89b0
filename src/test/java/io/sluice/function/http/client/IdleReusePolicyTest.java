package io.sluice.function.http.client;

import static io.sluice.function.http.client.IdleReusePolicy.TRIAL;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class IdleReusePolicyTest {
    private static final long SECOND = 1_000_000_000;

    private final IdleReusePolicy patience = new IdleReusePolicy(0);

    @Test
    void nothingIsReusedBeforeATrialHasPassed() {
        assertThat(patience.beginTrial(0)).isTrue();
        assertThat(patience.beginTrial(0)).isFalse();
        patience.saw(true, SECOND, 0);
        assertThat(patience.allows(0)).isFalse();

        patience.endTrial(true, 0);

        assertThat(patience.allows(TRIAL / 2 - 1)).isTrue();
        assertThat(patience.allows(TRIAL / 2)).isFalse();
    }

    @Test
    void trustGrowsWithWhatIsSeenAndSurvivesAnOrdinaryIdleTimeout() {
        patience.endTrial(true, 0);

        patience.saw(true, 2 * SECOND, 0);
        patience.saw(false, 3 * SECOND, 0);

        assertThat(patience.allows(SECOND - 1)).isTrue();
        assertThat(patience.allows(SECOND)).isFalse();
    }

    @Test
    void eachEarlyCloseDelaysTheNextTrialLonger() {
        long now = 0;
        for (long seconds : new long[] {1, 4, 16, 64, 256, 600, 600}) {
            patience.endTrial(true, now);
            patience.saw(false, 0, now);
            now += seconds * SECOND;

            assertThat(patience.allows(0)).isFalse();
            assertThat(patience.wantsTrial(now - 1)).isFalse();
            assertThat(patience.wantsTrial(now)).isTrue();
        }

        patience.endTrial(true, now);
        patience.revoke(now + 61 * SECOND);
        assertThat(patience.wantsTrial(now + 62 * SECOND)).isTrue();
    }

    @Test
    void trustLapsesAfterALongSilence() {
        patience.endTrial(true, 0);

        assertThat(patience.isProven(59 * SECOND)).isTrue();
        assertThat(patience.isProven(61 * SECOND)).isFalse();
    }
}
