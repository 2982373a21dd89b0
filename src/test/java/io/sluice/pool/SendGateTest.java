package io.sluice.pool;

import static io.sluice.pool.Simulation.MS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SendGateTest {
    private final SendGate gate = new SendGate();

    private void confirm(long version, long validUntil, long interval) {
        Report.Budget budget = new Report.Budget(1, interval, 0, Report.Taken.NONE, false, validUntil);
        gate.confirm(new Report(version, 0, Map.of(), budget, List.of(), true, null, Times.NEVER));
    }

    @Test
    void itIsOpenOnlyUnderTheLatestVersionAndWhileStepsConfirmIt() {
        confirm(1, 1_000 * MS, 0);
        assertThat(gate.isOpen(1, 999 * MS)).isTrue();
        assertThat(gate.isOpen(1, 1_000 * MS)).isFalse();

        confirm(1, 2_000 * MS, 0);
        assertThat(gate.isOpen(1, 1_000 * MS)).isTrue();

        confirm(2, 2_000 * MS, 0);
        assertThat(gate.isOpen(1, 1_000 * MS)).isFalse();
    }

    @Test
    void callsThatArriveTogetherWaitBrieflyOrStartAnew() {
        confirm(1, 1_000 * MS, 40 * MS);

        assertThat(gate.reserve(0)).hasValue(0);
        assertThat(gate.reserve(0)).hasValue(40 * MS);
        assertThat(gate.reserve(0)).hasValue(80 * MS);
        assertThat(gate.reserve(0)).isEmpty();
        assertThat(gate.reserve(100 * MS)).hasValue(20 * MS);
    }
}
