package io.sluice.bench;

import java.util.Map;
import java.util.function.Supplier;

/** etcd through its HTTP gateway. Each client keeps one lease for all its locks. */
final class EtcdGateway extends Etcd {
    private final Site site;

    EtcdGateway(Site site) {
        super(site);
        this.site = site;
    }

    @Override
    public Client taker(int number, Supplier<String> keys) {
        Wire wire = site.wire(port, Map.of());
        String lease = grantLease();
        return () -> {
            String key = "\"key\":\"" + base64(keys.get()) + '"';
            String putIfAbsent = "{\"compare\":[{" + key + ",\"target\":\"CREATE\",\"create_revision\":0}],"
                    + "\"success\":[{\"request_put\":{" + key + ",\"lease\":" + lease + "}}]}";
            return wire.send("POST /v3/kv/txn", putIfAbsent)
                    .thenApply(put -> put.expect(200, "\"succeeded\":true"))
                    .thenCompose(_ -> wire.send("POST /v3/kv/deleterange", "{" + key + "}"))
                    .thenApply(deleted -> deleted.expect(200, "\"deleted\":\"1\""));
        };
    }

    @Override
    public Client waiter(int number, String key) {
        Wire wire = site.wire(port, Map.of());
        String lock = "{\"name\":\"%s\",\"lease\":%s}".formatted(base64(key), grantLease());
        return () -> wire.send("POST /v3/lock/lock", lock)
                .thenApply(grant -> grant.expect(200).field("key"))
                .thenCompose(held -> wire.send("POST /v3/lock/unlock", "{\"key\":\"" + held + "\"}"))
                .thenApply(released -> released.expect(200));
    }

    private String grantLease() {
        return api.post("/v3/lease/grant", "{\"TTL\":" + LEASE_SECONDS + "}")
                .expect(200)
                .text("/ID");
    }
}
