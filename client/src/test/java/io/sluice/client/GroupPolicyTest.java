package io.sluice.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class GroupPolicyTest {
    private static final long MINUTE = TimeUnit.MINUTES.toNanos(1);

    private final GroupPolicy policy = new GroupPolicy(0);

    @Test
    void groupsComeBackAsSoonAsAnOutageEnds() {
        for (int outage = 0; outage < 3; outage++) {
            policy.groupFailed();
            policy.groupFailed();
            assertThat(policy.allowsGroups(0)).isFalse();

            policy.loneCallAnswered(0);
            policy.loneCallAnswered(0);
            assertThat(policy.allowsGroups(0)).isTrue();
            policy.groupAnswered();
        }
    }

    @Test
    void groupsThatKeepFailingWhileLoneCallsGetThroughArePausedForAMinute() {
        for (int round = 0; round < 2; round++) {
            policy.groupFailed();
            policy.loneCallAnswered(0);
        }

        assertThat(policy.allowsGroups(MINUTE - 1)).isFalse();
        assertThat(policy.allowsGroups(MINUTE)).isTrue();
    }
}
