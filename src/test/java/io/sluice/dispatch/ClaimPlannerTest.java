package io.sluice.dispatch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.dispatch.ClaimPlanner.Candidate;
import io.sluice.function.Outcome;
import io.sluice.function.Reply;
import io.sluice.queue.Pick;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ClaimPlannerTest {
    private static final long MS = 1_000_000;

    private int held;
    private long interval;
    private boolean shared;
    private boolean quick;
    private Map<String, StepRequest.Backend> backends = Map.of();

    private Map<Long, Integer> share(int limit, Candidate... candidates) {
        StepRequest request = new StepRequest(
                "pool", 1, List.of(), held, 0, 0, false, 0, new StepRequest.Use(0, null, false, false), backends, null);
        StepReport.Budget budget =
                new StepReport.Budget(limit, interval, -interval, StepReport.Taken.NONE, shared, 0, null);
        return new ClaimPlanner(request, budget, 0, quick, quick ? Set.of(1L, 2L) : Set.of())
                .share(List.of(candidates), Map.of());
    }

    private static Candidate batch(long number, int priority, int cap, String backend) {
        return new Candidate(number, priority, cap, 0, 1_000, 10, backend, false);
    }

    @Test
    void aHigherPriorityFillsItsCapAndEqualsShareTheRest() {
        held = 1;

        assertThat(share(9, batch(1, 1, 3, "a"), batch(2, 0, 9, "a"), batch(3, 0, 9, "a")))
                .isEqualTo(Map.of(1L, 3, 2L, 3, 3L, 2));
    }

    @Test
    void quickCallsAreClaimedAheadUnlessTheirBatchMayPauseSoon() {
        quick = true;

        assertThat(share(8, batch(1, 0, 4, "a"), new Candidate(2, 0, 4, 0, 1_000, 10, "a", true)))
                .isEqualTo(Map.of(1L, 8, 2L, 4));
    }

    @Test
    void slowerCallsAreClaimedAheadOnlyIfTheSettingsAskForIt() {
        Claim claim = Claim.ofSlot(Purpose.CALL, 0, 1, 1, 0, 0);
        Outcome paid = new Outcome.Succeeded(Reply.NONE);
        List<CallResult> results = List.of(new CallResult(claim, _ -> paid, paid, 0, 100 * MS));
        StepRequest request = new StepRequest(
                "pool", 1, results, 0, 0, 0, false, 0, new StepRequest.Use(0, null, false, false), backends, null);
        StepReport.Budget budget = new StepReport.Budget(8, 0, 0, StepReport.Taken.NONE, false, 0, null);

        assertThat(ClaimPlanner.of(request, budget, 0, Duration.ofMillis(50)).wanted())
                .isEqualTo(8);
        assertThat(ClaimPlanner.of(request, budget, 0, Duration.ofMillis(250)).wanted())
                .isEqualTo(16);
        assertThatThrownBy(() -> new DispatchSettings(Duration.ofMillis(501))).hasMessageContaining("0ms to 500ms");
    }

    @Test
    void aRateAllowsOnlyWhatWillSoonStart() {
        interval = 20 * MS;

        assertThat(share(64, batch(1, 0, 64, "a"))).isEqualTo(Map.of(1L, 3));
    }

    @Test
    void aThrottledBackendLeavesItsSlotsToOthers() {
        backends = Map.of("a", new StepRequest.Backend(0, 1, 0, 0, Streaks.NONE, Pick.RETRIES_FIRST, false, 1));

        assertThat(share(8, batch(1, 1, 8, "a"), batch(2, 0, 8, "b"))).isEqualTo(Map.of(1L, 1, 2L, 7));
    }

    @Test
    void oneOriginLeavesAnEighthOfASharedPool() {
        shared = true;

        assertThat(share(256, batch(1, 0, 256, "a"))).isEqualTo(Map.of(1L, 224));
    }

    @Test
    void largeItemsAreClaimedAFewAtATime() {
        assertThat(share(64, new Candidate(1, 0, 64, 0, 1_000, 256 * 1024, "a", false)))
                .isEqualTo(Map.of(1L, 8));
    }
}
