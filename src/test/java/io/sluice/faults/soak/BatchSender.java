package io.sluice.faults.soak;

import io.sluice.faults.soak.Ledger.Batch;
import io.sluice.faults.soak.Upload.Payment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** A client that sends batches, some of them twice, and sees each through with a {@link BatchOperator}. */
record BatchSender(Balancer sluice, Ledger ledger, MoodyBank bank, Random random) {
    private record Sent(Optional<Batch> batch, boolean once) {}

    void sendOne(PoolPlan pool) {
        Upload upload = Upload.draw(pool, random);
        Request request = prepare(upload);
        CompletableFuture<Sent> rival = rivalOf(upload, request);
        Sent sent = send(upload, request);
        Sent other = rival.join();
        Stream.of(sent, other)
                .flatMap(each -> each.batch().stream())
                .distinct()
                .forEach(batch -> operator(batch).attend(random.nextInt(3)));
        if (sent.batch().isEmpty()) {
            return;
        }
        Batch batch = sent.batch().get();
        boolean noTryIsOnItsWay = sent.once() && other.once();
        if (random.nextInt(4) == 0) {
            noTryIsOnItsWay &= send(upload, request).once();
        }
        if (upload.file() != null) {
            correct(batch);
        }
        // A deletion takes the Idempotency-Key with it, so a try that came after it would rightly be a new batch.
        if (noTryIsOnItsWay && random.nextInt(3) == 0) {
            operator(batch).delete();
        }
        if (upload.file() != null && random.nextBoolean()) {
            sendAndAttend(upload.another(upload.payments(), upload.file(), random));
        }
    }

    /** Sent at the same moment: the same request, another file with some of the same payments, or nothing. */
    private CompletableFuture<Sent> rivalOf(Upload upload, Request request) {
        if (random.nextInt(3) > 0) {
            return CompletableFuture.completedFuture(new Sent(Optional.empty(), true));
        } else if (upload.file() == null || random.nextBoolean()) {
            return CompletableFuture.supplyAsync(() -> send(upload, request), Thread::startVirtualThread);
        }
        List<Payment> rows = new ArrayList<>(Upload.draw(upload.pool(), random).payments());
        rows.add(upload.payments().get(random.nextInt(upload.payments().size())));
        Upload other = upload.another(rows, Upload.fileOf(rows), random);
        return CompletableFuture.supplyAsync(() -> send(other, prepare(other)), Thread::startVirtualThread);
    }

    /** Sends the unpaid rows again with a new amount, while a colleague retries them in the old batch. */
    private void correct(Batch old) {
        String export = sluice.ask(
                        Request.get(old.path() + "/items?state=failed,cancelled")
                                .with("Accept", "text/csv"),
                        200)
                .answer()
                .body();
        List<Payment> rows = export.lines()
                .skip(1)
                .map(line -> line.replace("\"", "").split(",", -1))
                .map(cells -> new Payment(cells[0], cells[1]))
                .toList();
        if (!rows.isEmpty()) {
            Upload corrected = old.upload.another(rows, export.replace("12.50", "13.75"), random);
            CompletableFuture<Void> colleague = random.nextBoolean()
                    ? CompletableFuture.runAsync(operator(old)::retry, Thread::startVirtualThread)
                    : CompletableFuture.completedFuture(null);
            sendAndAttend(corrected);
            colleague.join();
            operator(old).retry();
            operator(old).attend(0);
        }
    }

    private void sendAndAttend(Upload upload) {
        send(upload, prepare(upload)).batch().ifPresent(batch -> operator(batch).attend(random.nextInt(2)));
    }

    private Request prepare(Upload upload) {
        ledger.uploads.put(upload.name(), upload);
        return upload.request(bank.url() + "/callbacks");
    }

    /** A file may be a duplicate, and any batch may have expired on its way. */
    private Sent send(Upload upload, Request request) {
        boolean expires = upload.terms().expiresAt() != Upload.Terms.NEVER;
        Asked asked = sluice.ask(request, 200, 202, upload.file() == null ? 202 : 409, expires ? 400 : 202);
        if (asked.status() >= 400) {
            if (asked.once() && asked.status() == 409) {
                ledger.refused.add(upload.name());
            }
            return new Sent(Optional.empty(), asked.once());
        }
        Batch batch = ledger.batches.computeIfAbsent(asked.answer().text("/id"), id -> new Batch(id, upload));
        return new Sent(Optional.of(batch), asked.once());
    }

    private BatchOperator operator(Batch batch) {
        return new BatchOperator(sluice, ledger, bank, batch, random);
    }
}
