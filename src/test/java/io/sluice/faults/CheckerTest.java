package io.sluice.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.faults.History.Batch;
import io.sluice.faults.History.Call;
import io.sluice.faults.History.Item;
import java.time.LocalTime;
import java.util.List;
import org.junit.jupiter.api.Test;

class CheckerTest {
    private static final Batch PAYMENTS = new Batch("payments", "bank", 2, 1, false, 2);
    private static final Batch LOOKUPS = new Batch("lookups", "bank", 2, 2, true, 2);

    private final History history = new History();

    @Test
    void aHistoryThatGoesRightUpToEveryLimitPasses() {
        call(PAYMENTS, 0, 0, 10, false);
        call(PAYMENTS, 0, 10, 20, true);
        call(LOOKUPS, 0, 0, 10, true);
        call(LOOKUPS, 0, 10, 20, true);
        call(LOOKUPS, 1, 20, 30, false);
        ended(PAYMENTS, "succeeded", "unknown");
        ended(LOOKUPS, "succeeded", "failed");
        history.grants.add(new Grant("key", 2, 1, 0, 1, 10));
        history.grants.add(new Grant("key", 3, 1, 0, 10, 20));
        // Its answer came so late that the client never counted on it.
        history.grants.add(new Grant("key", 1, 1, 0, 15, 5));
        history.kept.put("kept", 7L);
        history.heldAtEnd.put("kept", 7L);

        assertBroken();
    }

    @Test
    void callsOverACapAreCaught() {
        call(PAYMENTS, 0, 0, 10, true);
        call(PAYMENTS, 1, 9, 20, true);
        call(LOOKUPS, 0, 5, 15, true);

        assertBroken(
                "Promise 1: pool bank had 3 calls at once, over its cap of 2",
                "Promise 1: batch payments had 2 calls at once, over its cap of 1");
    }

    @Test
    void itemsAndPermitsOverTheirBudgetAreCaught() {
        long second = 1_000_000_000;
        history.budgets.add(
                new Budget("bank", 3, 1, 1, List.of(new Budget.Window(LocalTime.NOON, -9 * second, second, 1))));
        call(LOOKUPS, 0, 0, 10, true);
        call(LOOKUPS, 1, 1, 10, true);
        for (long began : new long[] {2, 3, 20}) {
            history.online.add(new History.Online("bank", began, began + 5));
        }

        assertBroken(
                "Promise 1: pool bank with its permits had 4 calls at once, over its cap of 3",
                "Promise 1: the permits of bank had 2 calls at once, over its cap of 1",
                "Promise 1: a window of bank had 2 calls at once, over its cap of 1",
                "Promise 1: pool bank passed its rate of 1/s");
    }

    @Test
    void aRepeatedPaymentAndUntrueStatesAreCaught() {
        call(PAYMENTS, 0, 0, 1, true);
        call(PAYMENTS, 0, 2, 3, true);
        ended(PAYMENTS, "failed", "succeeded");
        ended(LOOKUPS, "running");

        assertBroken(
                "Promise 2: payments[0] was applied 2 times",
                "Promise 2: payments[0] is failed, and was applied 2 times",
                "Promise 2: payments[1] is succeeded, and was applied 0 times",
                "Promise 2: lookups[0] is running, and was applied 0 times",
                "Promise 2: lookups[1] is missing, and was applied 0 times");
    }

    @Test
    void twoHoldersAndFencesThatDoNotRiseAreCaught() {
        history.grants.addAll(List.of(new Grant("a", 1, 1, 0, 1, 10), new Grant("a", 2, 1, 0, 9, 20)));
        history.grants.addAll(List.of(new Grant("b", 2, 1, 0, 1, 2), new Grant("b", 1, 1, 3, 4, 5)));
        history.grants.addAll(List.of(new Grant("c", 1, 1, 0, 1, 2), new Grant("c", 1, 1, 0, 4, 5)));

        assertBroken(
                "Promise 3: fences 1 and 2 held a at once",
                "Promise 3: the fence of b went from 2 to 1",
                "Promise 3: the fence of c went from 1 to 1");
    }

    @Test
    void sharedHoldersCountAgainstTheSmallestNumberAmongThem() {
        history.grants.addAll(List.of(new Grant("a", 1, 2, 0, 2, 10), new Grant("a", 2, 3, 0, 1, 10)));
        assertBroken();

        history.grants.add(new Grant("a", 3, 3, 0, 3, 10));
        history.grants.addAll(List.of(new Grant("b", 1, 9, 0, 1, 10), new Grant("b", 2, 1, 0, 2, 10)));
        assertBroken("Promise 3: fences 2 and 1 and 3 held a at once", "Promise 3: fences 1 and 2 held b at once");
    }

    @Test
    void aWaiterThatGetsALowerFenceThanTheHolderBeforeItIsCaught() {
        history.grants.addAll(List.of(new Grant("a", 2, 1, 0, 1, 10), new Grant("a", 1, 1, 0, 10, 20)));

        assertBroken("Promise 3: the fence of a went from 2 to 1");
    }

    @Test
    void forgottenAnswersAreCaught() {
        history.accepted.add(PAYMENTS);
        history.kept.put("kept", 7L);

        assertBroken("Promise 4: the grant of kept is gone", "Promise 4: the batch payments is gone");
    }

    private void call(Batch batch, int index, long began, long ended, boolean applied) {
        history.calls.add(new Call(new Item(batch, index), 0, began, ended, applied));
    }

    private void ended(Batch batch, String... states) {
        history.accepted.add(batch);
        history.statesAtEnd.put(batch.name(), List.of(states));
    }

    private void assertBroken(String... promises) {
        assertThat(Checker.brokenPromises(history)).containsExactlyInAnyOrder(promises);
    }
}
