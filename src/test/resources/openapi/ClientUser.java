import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.sluice.testing.Backend;
import io.sluice.testing.Backend.Response;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.openapitools.client.ApiClient;
import org.openapitools.client.ApiException;
import org.openapitools.client.api.*;
import org.openapitools.client.api.BatchesApi.*;
import org.openapitools.client.model.*;

/** Uses a client made by openapi-generator. GeneratedClientIT compiles it, and runs each public method as a test. */
public class ClientUser {
    private final ApiClient client = new ApiClient();
    private final Backend bank;
    private final PoolsApi pools;
    private final BatchesApi batches;
    private final LocksApi locks;

    public ClientUser(String sluice, Backend bank) {
        this.bank = bank;
        bank.behave(request -> switch (request.target()) {
            case "/refused" -> Response.status(422);
            case "/lost" -> Response.status(500);
            default -> Response.OK;
        });
        client.updateBaseUri(sluice);
        pools = new PoolsApi(client);
        batches = new BatchesApi(client);
        locks = new LocksApi(client);
    }

    public void aPatchChangesOnlyWhatWasSet() throws Exception {
        String name = "generated-patch";
        PoolRequest settings =
                new PoolRequest().limit(2).queueCapacity(50L).rate("9/s").itemKey("{to}").function(pay());
        assertThat(pools.putPoolWithHttpInfo(name, settings).getStatusCode()).isEqualTo(201);
        Pool before = pools.getPool(name);

        Pool after = pools.patchPool(name, new PoolPatch().limit(8), null);
        assertThat(after).isEqualTo(before.limit(8).batchLimit(8).effectiveLimit(8));
        assertThat(after.getFunction().getType()).isEqualTo("http");

        after = pools.patchPool(name, new PoolPatch(), List.of(RemovableSetting.RATE, RemovableSetting.ITEM_KEY));
        assertThat(after).isEqualTo(before.rate(null).itemKey(null));
        assertThat(pools.listPools(1_000, null).getPools()).contains(after);

        pools.deletePool(name, null);
        assertThat(refusal(() -> pools.getPool(name)).getCode()).isEqualTo("pool-not-found");
    }

    public void aBatchIsSentOnceAndSettled() throws Exception {
        BatchRequest request = new BatchRequest()
                .function(pay())
                .concurrency(1)
                .items(List.of(Map.of("to", "once"), Map.of("to", "refused"), Map.of("to", "lost")));
        BatchOrDryRun dryRun = batches.submitBatch(submit(request).dryRun(true).build());
        assertThat(dryRun.getCalls()).hasSize(3);

        APISubmitBatchRequest real = submit(request).idempotencyKey("generated").build();
        String id = batches.submitBatch(real).getId();
        assertThat(batches.getBatch(id, "1m").getState()).isEqualTo(BatchState.FAILED);
        assertThat(batches.submitBatch(real).getId()).isEqualTo(id);
        assertThat(bank.requests())
                .filteredOn(call -> call.target().equals("/once"))
                .map(Backend.Request::body)
                .containsExactly("{\"to\":\"once\"}");
        assertThat(batches.listItems(new APIListItemsRequest.Builder().id(id).build()).getItems())
                .map(Item::getState)
                .containsExactly(ItemState.SUCCEEDED, ItemState.FAILED, ItemState.UNKNOWN);

        batches.resolveItems(id, new Resolution().indexes(List.of(2)).state(ItemState.SUCCEEDED), null);
        batches.retryItems(id, null, new Retry());
        assertThat(batches.getBatch(id, "1m").getCounts().getSucceeded()).isEqualTo(2);
        assertThat(batches.getItem(id, 1).getAttempts()).isEqualTo(2);
        assertThat(batches.exportItems(id, "failed", null, null, null))
                .content().contains("refused").doesNotContain("once");

        batches.deleteBatch(id, null);
        assertThat(refusal(() -> batches.getBatch(id, null)).getCode()).isEqualTo("batch-not-found");
    }

    public void aWaitingBatchIsSteered() throws Exception {
        String pool = "generated-steer";
        pools.putPool(pool, new PoolRequest().limit(1).function(new ItemFunction(new SleepFunction())));
        assertThat(pools.pausePool(pool).getPaused()).isTrue();
        String id = batches.submitBatch(submit(new BatchRequest().pool(pool).items(List.of(1, 2, 3))).build()).getId();

        assertThat(batches.pauseBatch(id).getState()).isEqualTo(BatchState.PAUSED);
        assertThat(batches.adjustBatch(id, new Adjustment().priority(7)).getPriority()).isEqualTo(7);
        assertThat(batches.resumeBatch(id).getState()).isEqualTo(BatchState.QUEUED);
        assertThat(batches.cancelBatch(id, new Cancellation().indexes(List.of(0))).getCounts().getCancelled())
                .isEqualTo(1);
        assertThat(batches.cancelBatch(id, new Cancellation()).getCounts().getCancelled()).isEqualTo(3);
        assertThat(batches.listBatches(pool, BatchState.CANCELLED, null, null, null, null).getBatches()).hasSize(1);
        assertThat(pools.resumePool(pool, null).getPaused()).isFalse();
    }

    public void aCsvFileIsUploaded() throws Exception {
        String pool = "generated-files";
        pools.putPool(pool, new PoolRequest().limit(2).itemKey("{to}").function(pay()));

        batches.submitCsv(new APISubmitCsvRequest.Builder().body("to,name\ncsv,Zoë\n")
                .pool(pool).waitFor("1m").build());

        assertThat(bank.requests()).map(Backend.Request::body).contains("{\"to\":\"csv\",\"name\":\"Zoë\"}");
        assertThat(batches.findItems(pool, "csv", null, null).getItems())
                .map(ItemInBatch::getState).containsExactly(ItemState.SUCCEEDED);
    }

    public void aFunctionIsPreviewedWithAnItemOrWithout() throws Exception {
        PreviewRequest request = new PreviewRequest().function(pay());
        assertThat(pools.previewCall("default", request).getCall().toString()).contains("/example-1");

        request.item(new AnyValue(Map.<String, Object>of("to", "ada")));
        assertThat(pools.previewCall("default", request).getCall().toString()).contains("/ada");
    }

    public void aLockIsHeldRenewedAndReleased() throws Exception {
        String key = "generated/one key";
        Grant grant = locks.acquireLock(key, new LockRequest().owner("me"));
        Problem held = refusal(() -> locks.acquireLock(key, new LockRequest()));
        assertThat(held.getHolders()).map(Holder::getFence).containsExactly(grant.getFence());
        assertThat(locks.getLock(key, null, null).getHolders()).map(Holder::getOwner).containsExactly("me");
        assertThat(locks.renewLock(key, grant.getLease(), new Renewal().ttl("1h")).getExpiresAt())
                .isAfter(grant.getExpiresAt());

        locks.releaseLock(key, grant.getLease(), null, null);
        assertThat(refusal(() -> locks.getLock(key, "1m", grant.getFence())).getCode()).isEqualTo("lock-not-found");
    }

    public void severalKeysAreHeldUnderOneLease() throws Exception {
        List<String> keys = List.of("generated/joint/1", "generated/joint/2");
        String lease = locks.acquireLocks(new LockRequest().keys(keys)).getLease();
        assertThat(locks.renewLease(lease, new Renewal()).getKeys()).isEqualTo(keys);
        assertThat(locks.listLocks("generated/joint", null, null, null).getLocks())
                .map(HeldLock::getKey).isEqualTo(keys);

        locks.releaseLease(lease);
        assertThat(refusal(() -> locks.renewLease(lease, new Renewal())).getCode()).isEqualTo("lease-lost");

        LockOperation take = new LockOperation().action(LockAction.ACQUIRE).key("generated/many");
        List<LockResult> results =
                locks.operateLocks(new LockOperations().operations(List.of(take, take))).getResults();
        assertThat(results.get(1).getProblem().getCode()).isEqualTo("lock-held");
        LockOperation release = take.action(LockAction.RELEASE).lease(results.get(0).getGrant().getLease());
        assertThat(locks.operateHeldLocks(new LockOperations().addOperationsItem(release)).getResults())
                .map(LockResult::getStatus)
                .containsExactly(204);
    }

    public void aPermitIsHeldInAPoolWhoseWindowsOutlastAPatch() throws Exception {
        String pool = "generated-permits";
        Window closed = new Window().from("05:00").to("22:00").limit(0);
        pools.putPool(pool, new PoolRequest().limit(2).zone("Europe/Berlin").windows(List.of(closed)));
        assertThat(pools.patchPool(pool, new PoolPatch().maxPermits(1), null).getWindows()).containsExactly(closed);

        PermitsApi permits = new PermitsApi(client);
        String lease = permits.acquirePermit(pool, new PermitRequest().owner("me")).getLease();
        assertThat(refusal(() -> permits.acquirePermit(pool, new PermitRequest())).getCode()).isEqualTo("pool-full");
        assertThat(permits.renewPermit(pool, lease, new PermitRenewal()).getOwner()).isEqualTo("me");
        permits.releasePermit(pool, lease, 200);
        assertThat(permits.listPermits(pool).getHolders()).isEmpty();
    }

    private ItemFunction pay() {
        return new ItemFunction(new HttpFunction().url(bank.url() + "/{to}").cooldown("10ms"));
    }

    private static APISubmitBatchRequest.Builder submit(BatchRequest request) {
        return new APISubmitBatchRequest.Builder().batchRequest(request);
    }

    private Problem refusal(ThrowingCallable call) throws Exception {
        String body = assertThatExceptionOfType(ApiException.class).isThrownBy(call).actual().getResponseBody();
        return client.getObjectMapper().readValue(body, Problem.class);
    }
}
