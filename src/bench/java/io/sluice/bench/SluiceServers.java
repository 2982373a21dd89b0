package io.sluice.bench;

import io.sluice.testing.Api;
import io.sluice.testing.JarServer;
import io.sluice.testing.Scratch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The packaged jar, started by plain {@code java -jar}. Clients are dealt out among the replicas. */
final class SluiceServers implements Deployment.Locks, Deployment.JavaLocks, Deployment.Queues {
    static final String WAIT = "{\"wait\":\"5m\"}";

    private final Site site;
    private final String store;
    private final Map<String, String> headers = new HashMap<>();
    private final List<Replica> replicas = new ArrayList<>();

    record Replica(int port, Process process, Duration startUp) {}

    static SluiceServers onSqlite(Site site) {
        return new SluiceServers(site, "SQLite", List.of());
    }

    static SluiceServers onPostgres(Site site) {
        Postgres postgres = site.postgres();
        return new SluiceServers(site, postgres.version(), List.of("--spring.datasource.url=" + postgres.url()));
    }

    private SluiceServers(Site site, String store, List<String> storeSettings) {
        this.site = site;
        this.store = store;
        List<String> command = new ArrayList<>(List.of(JarServer.JAVA));
        if (site.setup() == Setup.SMALL_HEAP) {
            command.add("-Xmx256m");
        }
        command.addAll(site.options().jvmFlags());
        command.addAll(List.of("-jar", site.options().jar().toString()));
        command.addAll(storeSettings);
        command.add("--sluice.secrets." + RequestKinds.SECRET + "=" + UUID.randomUUID());
        if (site.setup() == Setup.STANDARD) {
            command.add(Commands.SETTING);
        }
        if (site.setup() == Setup.TOKEN) {
            String secret = UUID.randomUUID().toString();
            command.addAll(List.of("--sluice.tokens.bench.secret=" + secret, "--sluice.tokens.bench.scopes=locks"));
            headers.put("Authorization", "Bearer " + secret);
        }
        if (site.setup() == Setup.JWT) {
            Equipment equipment = new Equipment(site);
            command.add(equipment.jwtSetting());
            headers.put("Authorization", "Bearer " + equipment.jwt());
        }
        if (site.setup() == Setup.EQUIPPED) {
            command.addAll(new Equipment(site).forCalls());
        }
        while (replicas.size() < site.setup().replicas()) {
            replicas.add(launch(command));
        }
    }

    private Replica launch(List<String> command) {
        int port = Scratch.freePort();
        long start = System.nanoTime();
        Process process = site.start(
                "sluice",
                Stream.concat(command.stream(), Stream.of("--server.port=" + port))
                        .toList(),
                () -> new Api(port).get("/actuator/health/readiness").status() == 200);
        return new Replica(port, process, Duration.ofNanos(System.nanoTime() - start));
    }

    Replica replica(int client) {
        return replicas.get(client % replicas.size());
    }

    Api api() {
        return api(0);
    }

    Api api(int client) {
        return new Api(new Api(replica(client).port()).base(), headers);
    }

    Wire wire(int client) {
        return site.wire(replica(client).port(), headers);
    }

    /** Makes that many numbered requests, 64 at a time, and waits for them. */
    void sendAll(int count, BiFunction<Wire, Integer, CompletableFuture<?>> request) {
        AtomicInteger next = new AtomicInteger();
        List<Client> clients = IntStream.range(0, Headline.CLIENTS)
                .mapToObj(this::wire)
                .<Client>map(wire -> () -> request.apply(wire, next.getAndIncrement()))
                .toList();
        Load.complete(clients, count);
    }

    static CompletableFuture<Message> acquire(Wire wire, String path, String body) {
        return wire.send("POST " + path, body).thenApply(grant -> grant.expect(201));
    }

    static CompletableFuture<Message> renew(Wire wire, String path, Message grant) {
        return wire.send("PATCH " + path, "Lease-Id: " + grant.field("lease") + "\r\n", "")
                .thenApply(renewed -> renewed.expect(200));
    }

    static CompletableFuture<Message> release(Wire wire, String path, Message grant) {
        return wire.send("DELETE " + path, "Lease-Id: " + grant.field("lease") + "\r\n", "")
                .thenApply(released -> released.expect(204));
    }

    private static CompletableFuture<Message> cycle(Wire wire, String key, String body) {
        String path = "/locks/" + key;
        return acquire(wire, path, body).thenCompose(grant -> release(wire, path, grant));
    }

    @Override
    public String version() {
        return "Sluice on " + store;
    }

    @Override
    public String clientProgram() {
        return "SluiceLocks";
    }

    @Override
    public String url() {
        return api().base();
    }

    @Override
    public Client taker(int number, Supplier<String> keys) {
        Wire wire = wire(number);
        return () -> cycle(wire, keys.get(), "{\"ttl\":\"30s\"}");
    }

    @Override
    public Client waiter(int number, String key) {
        Wire wire = wire(number);
        return () -> cycle(wire, key, WAIT);
    }

    @Override
    public boolean holdsAny(String prefix) {
        return !api().get("/locks?prefix=" + prefix)
                .expect(200)
                .json()
                .required("locks")
                .isEmpty();
    }

    @Override
    public SluicePool open(int slots, String url) {
        return new SluicePool(this, slots, url, "");
    }
}
