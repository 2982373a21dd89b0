package io.sluice.dispatch;

import io.sluice.dispatch.Claimer.Target;
import io.sluice.dispatch.Inquiries.Question;
import io.sluice.function.Call;
import io.sluice.function.Task;
import io.sluice.function.Terms;
import io.sluice.function.run.Inquiring;
import io.sluice.json.Json;
import io.sluice.queue.BatchRow;
import io.sluice.queue.BatchTransitions;
import io.sluice.queue.QueueTx;
import io.sluice.queue.ReadyItem;
import io.sluice.store.Micros;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes the claims of probes and inquiries, during one round of claiming. */
final class SlotClaimer {
    private final QueueTx queue;
    private final StepRequest request;
    private final SlotClaims slots;
    private final Inquiries inquiries;
    private final Function<BatchRow, Task> tasks;
    private final List<Claim> claimed = new ArrayList<>();

    /** By backend, for those whose look-ups are failing. */
    private final Map<String, Integer> inquiriesUnderWay = new HashMap<>();

    SlotClaimer(
            QueueTx queue, StepRequest request, SlotClaims slots, Inquiries inquiries, Function<BatchRow, Task> tasks) {
        this.queue = queue;
        this.request = request;
        this.slots = slots;
        this.inquiries = inquiries;
        this.tasks = tasks;
    }

    /** Null if its items may go without a probe. */
    @Nullable
    Job probe(Target batch) {
        Task probe = Inquiring.probeOf(batch.task());
        StepRequest.Backend backend = request.backend(batch.task().backend());
        if (probe == null || ClaimRules.purpose(batch.task(), batch.row(), backend) != Purpose.PROBE) {
            return null;
        }
        Call call = new Call(batch.id(), 0, 1, Json.NULL, null);
        return claim(batch, batch.row().itemId(0), new Question(Purpose.PROBE, probe, call));
    }

    /** Null if nothing is to be asked now. */
    @Nullable
    Job inquire(Target batch, BatchTransitions change, ReadyItem item) {
        String backend = batch.task().backend();
        int most = request.backend(backend).mostInquiries();
        boolean hasRoom =
                most == Throttle.UNLIMITED || inquiriesUnderWay.computeIfAbsent(backend, this::countInquiries) < most;
        Question question = inquiries.claim(batch, change, item, hasRoom);
        if (question == null) {
            return null;
        }
        inquiriesUnderWay.computeIfPresent(backend, (_, count) -> count + 1);
        return claim(batch, item.id(), question);
    }

    private int countInquiries(String backend) {
        List<Claim> open = slots.all().stream()
                .filter(claim -> claim.purpose().isInquiry())
                .toList();
        open.forEach(claim -> queue.wantBatch(claim.batch()));
        return (int) open.stream()
                .map(claim -> queue.findBatch(claim.batch()))
                .filter(batch -> batch != null && tasks.apply(batch).backend().equals(backend))
                .count();
    }

    private Job claim(Target batch, long item, Question question) {
        Terms terms = question.task().terms();
        Claim claim = Claim.ofSlot(
                question.purpose(),
                item,
                batch.claimNumber(),
                request.replica(),
                Claim.deadline(terms, queue.tx.now()),
                Micros.of(terms.cooldown()));
        claimed.add(claim);
        return batch.job(claim, question.task(), question.call());
    }

    void write() {
        slots.add(claimed);
        inquiries.write();
    }
}
