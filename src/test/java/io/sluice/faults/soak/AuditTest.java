package io.sluice.faults.soak;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.faults.Budget;
import io.sluice.faults.Finding;
import io.sluice.faults.Grant;
import io.sluice.faults.soak.FaultSchedule.Fault;
import io.sluice.faults.soak.Ledger.Batch;
import io.sluice.faults.soak.Ledger.Call;
import io.sluice.faults.soak.Ledger.EndedItem;
import io.sluice.faults.soak.Ledger.Ending;
import io.sluice.faults.soak.Ledger.Item;
import io.sluice.faults.soak.Ledger.Permit;
import io.sluice.faults.soak.Ledger.Sighting;
import io.sluice.faults.soak.Upload.Payment;
import io.sluice.faults.soak.Upload.Terms;
import java.time.LocalTime;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Plants one violation at a time in a sound ledger, to prove that each of the soak's checks can fail. */
class AuditTest {
    private static final long S = 1_000_000_000;
    private static final PoolPlan POOL = new PoolPlan(
            PoolPlan.Kind.PLAIN,
            new Budget("bank", 3, 1, 1, List.of(new Budget.Window(LocalTime.NOON, 100 * S, 160 * S, 0))),
            1,
            Keys.ACCOUNT);

    private final Ledger ledger = new Ledger(List.of(POOL));
    private final Upload upload = new Upload(
            "may",
            POOL,
            List.of(new Payment("P0", "key"), new Payment("P1", "key")),
            null,
            new Terms(1, 1, true, 200 * S, true));
    private final Batch batch = new Batch("b", upload);

    record Planted(String finding, Consumer<AuditTest> violation) {
        @Override
        public String toString() {
            return finding;
        }
    }

    /** P0 was paid and P1 rejected, each under the key, which a client then held from 30 s to 40 s. */
    AuditTest() {
        ledger.batches.put("b", batch);
        call(0, 1, true, 10);
        call(1, 2, false, 20);
        end("succeeded", "failed");
        ledger.callbacks.add(new Ledger.Callback("b", 1, 0));
        ledger.grants.add(new Grant("key", 3, 1, 29 * S, 30 * S, 40 * S));
        ledger.released.put(3L, 41 * S);
        see(35, 3L);
        see(42);
    }

    static Stream<Planted> violations() {
        return Stream.of(
                new Planted("P0 was paid 2 times", t -> t.call(0, 4, true, 50)),
                new Planted("P1 is failed in batch b, and was paid", t -> t.call(1, 4, true, 50)),
                new Planted("P1 is succeeded in batch b, and was not paid", t -> t.end("succeeded", "succeeded")),
                new Planted("P0 is cancelled in batch b, and was paid", t -> t.end("cancelled", "failed")),
                new Planted("P1 was left unknown", t -> t.end("succeeded", "unknown")),
                new Planted("P1 was left cancelled", AuditTest::cancelWithoutCause),
                new Planted("batch b does not have the items that were sent", t -> t.end("succeeded")),
                new Planted("The counts of batch b", t -> t.ledger.endings.put("b", t.withCounts(Map.of("failed", 2)))),
                new Planted("the batch b is gone", t -> t.ledger.endings.clear()),
                new Planted("may made 2 batches", t -> t.ledger.batches.put("c", new Batch("c", t.upload))),
                new Planted("may was refused, and yet made a batch", t -> t.ledger.refused.add("may")),
                new Planted("calls of batch b, which Sluice never showed", AuditTest::forgetTheBatch),
                new Planted("No callback told how batch b ended", t -> t.ledger.callbacks.clear()),
                new Planted("P0 had to be resolved again", AuditTest::resolveTwice),
                new Planted("P0 was sent after P1", t -> t.call(0, 4, false, 50)),
                new Planted("the limit of pool bank allowed 3", t -> t.askAndUsePermit(50, 3)),
                new Planted("the limit of pool bank allowed 1", AuditTest::ignoreALoweredLimit),
                new Planted("the reserve of pool bank allowed 2", t -> t.inquire(50, 50, 50)),
                new Planted(
                        "the maxPermits of pool bank", t -> Stream.of(50, 50).forEach(at -> t.askAndUsePermit(at, 0))),
                new Planted("a window of pool bank", t -> t.inquire(102)),
                new Planted("pool bank passed its rate", t -> t.inquire(50, 50, 50, 51, 51, 51)),
                new Planted(
                        "the pause of pool bank",
                        t -> t.ledger.pauses.get("bank").change(0, asked(18, true))),
                new Planted("pause or cancel of batch b allowed 0", t -> t.batch.cap.change(0, asked(18, true))),
                new Planted("pause or cancel of batch b allowed 1", t -> t.call(1, 4, false, 20)),
                new Planted("the expiry of batch b", t -> t.call(1, 4, false, 202)),
                new Planted("fences 3 and 4 held key at once", t -> t.call(1, 4, false, 35)),
                new Planted("the fence of key went from 1 to 0", t -> t.call(1, 0, false, 50)),
                new Planted("fence 3 was not shown while it held key", t -> t.see(36)),
                new Planted("fence 3 was shown after it had released key", t -> t.see(43, 3L)),
                new Planted("fence 3 lost its lease before its time", t -> t.ledger.lostEarly.put(3L, 35 * S)),
                new Planted("Replica 1 ended", t -> t.ledger.surprise("Replica 1 ended by itself")));
    }

    @ParameterizedTest
    @MethodSource("violations")
    void aPlantedViolationIsCaught(Planted planted) {
        assertThat(findings()).isEmpty();

        planted.violation().accept(this);

        assertThat(findings()).anyMatch(finding -> finding.contains(planted.finding()));
    }

    @Test
    void whatAnOperatorAskedForIsNoViolation() {
        ledger.forced.put(3L, 33 * S);
        ledger.lostEarly.put(3L, 34 * S);
        batch.retriedAt = 34 * S;
        call(0, 4, false, 36);
        see(38);

        assertThat(findings()).isEmpty();
    }

    @Test
    void aResumeWhoseFirstTryWentUnansweredMayStillUndoAPause() {
        batch.cap.change(1, asked(15, false));
        batch.cap.change(0, asked(18, true));

        assertThat(findings()).isEmpty();
    }

    @Test
    void aFindingComesWithItsRecordsAndTheFaultsAroundThem() {
        call(0, 4, true, 50);
        List<Fault> faults = List.of(
                new Fault(FaultKind.KILL, 2, "", 45 * S, 48 * S), new Fault(FaultKind.CUT, 1, "", 70 * S, 75 * S));

        String explained =
                new Evidence(ledger, faults).explain(SoakIT.audit(ledger).getFirst());

        assertThat(explained)
                .containsSubsequence("P0 was paid 2 times", "fence=1", "FAULT kill of replica 2", "fence=4")
                .doesNotContain("P1", "FAULT cut");
    }

    private List<String> findings() {
        return SoakIT.audit(ledger).stream().map(Finding::text).toList();
    }

    private void cancelWithoutCause() {
        Terms forever = new Terms(1, 1, true, Terms.NEVER, true);
        ledger.batches.put("b", new Batch("b", new Upload("may", POOL, upload.payments(), null, forever)));
        end("succeeded", "cancelled");
    }

    private void forgetTheBatch() {
        ledger.batches.clear();
        ledger.endings.clear();
    }

    private void resolveTwice() {
        Stream.of(11, 15).forEach(at -> ledger.resolved.add(new Ledger.Resolved("P0", true, at * S)));
    }

    private void ignoreALoweredLimit() {
        ledger.limits.get("bank").change(1, asked(48, true));
        askAndUsePermit(50, 1);
    }

    private void askAndUsePermit(int at, int inquiriesBeside) {
        inquire(Stream.generate(() -> at)
                .limit(inquiriesBeside)
                .mapToInt(second -> second)
                .toArray());
        ledger.permits.add(new Permit("bank", "lease", at * S, at * S, (at + 1) * S));
    }

    private void inquire(int... seconds) {
        for (int at : seconds) {
            ledger.calls.add(new Call("bank", 0, null, "200", false, at * S, (at + 1) * S));
        }
    }

    private void call(int index, long fence, boolean paid, int at) {
        Item item = new Item("b", index, "P" + index, "key", fence);
        ledger.calls.add(new Call("bank", 0, item, "200", paid, at * S, (at + 1) * S));
    }

    private void end(String... states) {
        List<EndedItem> items = Stream.iterate(0, index -> index < states.length, index -> index + 1)
                .map(index -> new EndedItem("P" + index, states[index]))
                .toList();
        ledger.endings.put("b", new Ending(Map.of(), items));
    }

    private Ending withCounts(Map<String, Integer> counts) {
        return new Ending(counts, ledger.endings.get("b").items());
    }

    private void see(int at, Long... fences) {
        ledger.sightings.add(new Sighting("key", Set.of(fences), at * S, at * S));
    }

    private static Asked asked(int at, boolean once) {
        return new Asked(at * S, at * S, once, null);
    }
}
