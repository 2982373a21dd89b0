package io.sluice.bench;

import io.sluice.testing.Answer;
import io.sluice.testing.Api;
import io.sluice.testing.Scratch;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** One Consul server that syncs its Raft log and contacts nothing. Each client keeps one session for all its locks. */
final class Consul implements Deployment.Locks {
    private final Site site;
    private final int port = Scratch.freePort();
    private final Api api = new Api(port);

    Consul(Site site) {
        this.site = site;
        site.start(
                "consul",
                List.of(Site.program("consul"), "agent", "-hcl", configuration()),
                () -> api.get("/v1/health/state/passing").body().contains("serfHealth"));
    }

    @Override
    public String version() {
        return "Consul " + api.get("/v1/agent/self").text("/Config/Version");
    }

    @Override
    public Client taker(int number, Supplier<String> keys) {
        Session session = openSession();
        return () -> {
            String key = keys.get();
            return session.put(key, "acquire")
                    .thenApply(acquired -> acquired.expect(200, "true"))
                    .thenCompose(_ -> session.release(key));
        };
    }

    @Override
    public Client waiter(int number, String key) {
        Session session = openSession();
        return () -> session.acquireWhenFree(key).thenCompose(_ -> session.release(key));
    }

    @Override
    public boolean holdsAny(String prefix) {
        return api.get("/v1/kv/" + prefix + "?recurse").expect(200).body().contains("\"Session\"");
    }

    private Session openSession() {
        Answer created = api.put("/v1/session/create", "{\"TTL\":\"3600s\",\"LockDelay\":\"0s\"}");
        return new Session(site.wire(port, Map.of()), created.expect(200).text("/ID"));
    }

    private record Session(Wire wire, String id) {
        CompletableFuture<Message> put(String key, String operation) {
            return wire.send("PUT /v1/kv/" + key + "?" + operation + "=" + id, "");
        }

        CompletableFuture<Message> release(String key) {
            return put(key, "release").thenApply(released -> released.expect(200, "true"));
        }

        /** Consul keeps no line: those who lose watch the key with blocking queries, and race again. */
        CompletableFuture<Message> acquireWhenFree(String key) {
            return put(key, "acquire")
                    .thenCompose(acquired -> acquired.expect(200).body().contains("true")
                            ? CompletableFuture.completedFuture(acquired)
                            : watch(key, "0"));
        }

        private CompletableFuture<Message> watch(String key, String index) {
            return wire.send("GET /v1/kv/" + key + "?index=" + index, "")
                    .thenCompose(entry -> entry.expect(200).field("Session").isEmpty()
                            ? acquireWhenFree(key)
                            : watch(key, entry.header("X-Consul-Index")));
        }
    }

    private String configuration() {
        return """
            server = true
            bootstrap_expect = 1
            data_dir = "data"
            bind_addr = "127.0.0.1"
            disable_update_check = true
            log_level = "err"
            performance { raft_multiplier = 1 }
            limits { http_max_conns_per_client = 10000 }
            ports { http = %d, server = %d, serf_lan = %d, serf_wan = -1, dns = -1 }
            """.formatted(port, Scratch.freePort(), Scratch.freePort());
    }
}
