package io.sluice.function.http.client;

import static io.sluice.function.http.client.IdleReusePolicy.TRIAL;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class IdleReusePolicyTest {
    private static final long SECOND = 1_000_000_000;

    private final IdleReusePolicy reuse = new IdleReusePolicy(0);

    @Test
    void nothingIsReusedBeforeATrialHasPassed() {
        assertThat(reuse.beginTrial(0)).isTrue();
        assertThat(reuse.beginTrial(0)).isFalse();
        reuse.saw(true, SECOND, 0);
        assertThat(reuse.allows(0)).isFalse();

        reuse.endTrial(true, 0);

        assertThat(reuse.allows(TRIAL / 2 - 1)).isTrue();
        assertThat(reuse.allows(TRIAL / 2)).isFalse();
    }

    @Test
    void trustGrowsWithWhatIsSeenAndSurvivesAnOrdinaryIdleTimeout() {
        reuse.endTrial(true, 0);

        reuse.saw(true, 2 * SECOND, 0);
        reuse.saw(false, 3 * SECOND, 0);

        assertThat(reuse.allows(SECOND - 1)).isTrue();
        assertThat(reuse.allows(SECOND)).isFalse();
    }

    @Test
    void eachEarlyCloseDelaysTheNextTrialLonger() {
        long now = 0;
        for (long seconds : new long[] {1, 4, 16, 64, 256, 600, 600}) {
            reuse.endTrial(true, now);
            reuse.saw(false, 0, now);
            now += seconds * SECOND;

            assertThat(reuse.allows(0)).isFalse();
            assertThat(reuse.wantsTrial(now - 1)).isFalse();
            assertThat(reuse.wantsTrial(now)).isTrue();
        }

        reuse.endTrial(true, now);
        reuse.revoke(now + 61 * SECOND);
        assertThat(reuse.wantsTrial(now + 62 * SECOND)).isTrue();
    }

    @Test
    void trustLapsesAfterALongSilence() {
        reuse.endTrial(true, 0);

        assertThat(reuse.isProven(59 * SECOND)).isTrue();
        assertThat(reuse.isProven(61 * SECOND)).isFalse();
    }
}
