package io.sluice.batch;

import io.sluice.batch.callback.CallbackSender;
import io.sluice.batch.format.Spool;
import io.sluice.batch.format.UploadText;
import io.sluice.common.Caller;
import io.sluice.common.LongWork;
import io.sluice.common.Problem;
import io.sluice.function.Task;
import io.sluice.function.run.Functions;
import io.sluice.function.template.Template;
import io.sluice.json.Json;
import io.sluice.lock.LockKeys;
import io.sluice.pool.PoolService;
import io.sluice.queue.Batch;
import io.sluice.queue.Idempotency;
import io.sluice.queue.NewBatch;
import io.sluice.queue.NewItem;
import io.sluice.store.Disk;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;
import org.springframework.util.Assert;

/** Takes a request for a batch in three steps: read all of it, check every item, and only then store it. */
@Component
final class Submissions {
    private static final int CALLS_SHOWN = 5;
    private static final Duration UPLOAD_TIMEOUT = Duration.ofSeconds(30);

    /** Reads one kind of body, putting its items in the spool. */
    interface Format {
        BatchDefinition read(UploadText text, Spool items) throws IOException;
    }

    sealed interface Result {}

    record Accepted(Batch batch, BatchFields fields) implements Result {}

    record DryRun(int total, List<Object> calls) implements Result {}

    /**
     * A request for a batch, with its body still unread.
     *
     * @param declaredBytes the body's length, or -1 if the client did not say
     * @param identity what, besides its body and charset, tells this request from another under the same key
     */
    record Submission(
            InputStream body,
            long declaredBytes,
            Charset charset,
            @Nullable String idempotencyKey,
            String identity,
            boolean dryRun,
            Caller caller) {}

    private final BatchService batches;
    private final PoolFunctions poolFunctions;
    private final Functions functions;
    private final CallbackSender callbacks;
    private final Disk disk;
    private final HeapPermits permits;

    Submissions(
            BatchService batches,
            PoolService pools,
            Functions functions,
            CallbackSender callbacks,
            Disk disk,
            @Value("${sluice.max-uploads:16}") int maxUploads) {
        Assert.isTrue(maxUploads >= 1, "sluice.max-uploads must be at least 1.");
        this.batches = batches;
        poolFunctions = new PoolFunctions(pools);
        this.functions = functions;
        this.callbacks = callbacks;
        this.disk = disk;
        permits = UploadBody.permits(maxUploads, UPLOAD_TIMEOUT);
    }

    /** Stores the batch, unless it is a repeat or a dry run. */
    Result submit(Submission request, Format format) throws IOException {
        String key = request.idempotencyKey();
        Fingerprint fingerprint =
                key == null ? null : new Fingerprint(key, request.charset() + " " + request.identity());
        try (UploadBody body = new UploadBody(request.body(), request.declaredBytes(), permits, UPLOAD_TIMEOUT);
                Spool items = new Spool(disk)) {
            InputStream bytes = fingerprint == null ? body.readAhead() : fingerprint.watch(body.readAhead());
            LongWork.Computation<Result, IOException> work = () -> {
                BatchDefinition definition = format.read(new UploadText(bytes, request.charset()), items);
                return storeOrFindRepeat(request, definition, items, fingerprint == null ? null : fingerprint.finish());
            };
            return body.isLarge() ? LongWork.call(work) : work.call();
        }
    }

    private Result storeOrFindRepeat(
            Submission request, BatchDefinition definition, Spool items, @Nullable Idempotency idempotency)
            throws IOException {
        BatchFields fields = definition.fields();
        request.caller().requirePool(fields.poolName());
        try {
            return poolFunctions.attempt(fields.poolName(), pooled -> {
                Task task = task(fields.poolName(), pooled, definition.function(), request.caller());
                Iterator<NewItem> checked = check(fields, items, task, request.caller());
                NewBatch batch = fields.toBatch(definition, items.count(), pooled, idempotency);
                return request.dryRun()
                        ? dryRun(batch, task, checked)
                        : new Accepted(batches.submit(batch, checked), fields);
            });
        } catch (Problem refusal) {
            // A repeat can fail a check that the first request passed, if the pool has changed since.
            boolean mayRepeat = !request.dryRun() && refusal.status() < 500;
            Batch first = mayRepeat && idempotency != null ? batches.findRepeat(idempotency) : null;
            if (first == null) {
                throw refusal;
            }
            return new Accepted(first, fields);
        }
    }

    private DryRun dryRun(NewBatch batch, Task task, Iterator<NewItem> items) {
        if (batch.idempotency() == null || batches.findRepeat(batch.idempotency()) == null) {
            batches.checkRoom(batch);
        }
        List<Object> calls = new ArrayList<>();
        while (items.hasNext() && calls.size() < CALLS_SHOWN) {
            calls.add(task.preview(items.next().value()));
        }
        return new DryRun(batch.total(), calls);
    }

    /** Checks the callback and every item, and then returns the items as they are to be stored. */
    private Iterator<NewItem> check(BatchFields fields, Spool items, Task task, Caller caller) throws IOException {
        if (fields.callbackUrl() != null) {
            callbacks.admit(fields.callbackUrl(), caller);
        }
        Template lockKey = fields.lockKey() == null ? null : Template.parse("lockKey", fields.lockKey());
        items.pass(Function.identity()).forEachRemaining(entry -> {
            try {
                task.check(entry.item());
                if (lockKey != null) {
                    checkLockKey(fields, lockKey.render(entry.item()), caller);
                }
            } catch (Problem misfit) {
                throw entry.blame(misfit);
            }
        });
        return items.pass(entry -> new NewItem(entry.item(), lockKey == null ? null : lockKey.render(entry.item())));
    }

    private Task task(String pool, @Nullable Json pooled, @Nullable Json given, Caller caller) {
        if (pooled != null && given != null) {
            throw Problem.badRequest("The pool \"" + pool + "\" has its own function. Leave function out.");
        }
        if (given != null) {
            return functions.accept(given, caller);
        }
        if (pooled == null) {
            throw Problem.badRequest(("The pool \"%s\" has no function. Name a pool that has one, or send a JSON body"
                            + " with a function such as {\"type\": \"http\", \"url\": \"...\"}.")
                    .formatted(pool));
        }
        return functions.stored(pooled);
    }

    private static void checkLockKey(BatchFields fields, String key, Caller caller) {
        try {
            LockKeys.check(key);
            caller.requireLock(key);
        } catch (Problem e) {
            throw e.reworded("lockKey %s gives \"%.100s\". %s".formatted(fields.lockKey(), key, e.detail()));
        }
    }
}
