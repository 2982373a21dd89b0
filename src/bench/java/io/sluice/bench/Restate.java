package io.sluice.bench;

import static org.awaitility.Awaitility.await;

import io.sluice.testing.Api;
import io.sluice.testing.Scratch;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One Restate server, which syncs its log as it does by default, and {@code restate-service.js}, which makes the calls. */
final class Restate implements Deployment.Queues {
    private final NodePeers node = new NodePeers();
    private final int ingress = Scratch.freePort();
    private final Site site;

    Restate(Site site) {
        this.site = site;
        int admin = Scratch.freePort();
        int service = Scratch.freePort();
        Path settings = site.folder().resolve("restate.toml");
        // With one partition, all invocations share each sync.
        String toml = """
                disable-telemetry = true
                listen-mode = "tcp"
                bind-ip = "127.0.0.1"
                advertised-host = "127.0.0.1"
                bind-port = %d
                log-filter = "warn"
                default-num-partitions = 1
                default-journal-retention = "0s"
                [admin]
                bind-address = "127.0.0.1:%d"
                advertised-host = "127.0.0.1"
                [ingress]
                bind-address = "127.0.0.1:%d"
                advertised-host = "127.0.0.1"
                """.formatted(Scratch.freePort(), admin, ingress);
        Unchecked.run(() -> Files.writeString(settings, toml));
        String processor = System.getProperty("os.arch").equals("aarch64") ? "arm64" : "x64";
        Path server = node.installed("@restatedev/restate-server-linux-" + processor + "/bin/restate-server");
        site.start(
                "restate",
                List.of(server.toString(), "--no-logo", "--config-file", settings.toString()),
                () -> new Api(admin).get("/health").status() == 200);
        node.start(site, "restate-service", service);
        new Api(admin)
                .post("/deployments", "{\"uri\":\"http://127.0.0.1:" + service + "\"}")
                .expect(201);
        await("Restate's first invocation")
                .atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .until(() ->
                        new Api(ingress).post("/items/inTurn", "{\"items\":[]}").status() == 200);
    }

    @Override
    public String version() {
        return "Restate " + node.version("@restatedev/restate-server").replaceAll("^\\S+ |,.*", "") + ", "
                + node.version("@restatedev/restate-sdk");
    }

    /** A batch is dealt out over one invocation for each slot. An invocation for each item is slower. */
    @Override
    public Lane open(int slots, String url) {
        List<Wire> wires = IntStream.range(0, slots).mapToObj(_ -> wire()).toList();
        return new Lane() {
            @Override
            public void runBatch(int items) {
                Unchecked.join(CompletableFuture.allOf(IntStream.range(0, slots)
                        .mapToObj(slot ->
                                invoke(wires.get(slot), "inTurn", url, "\"items\":" + share(slot, slots, items)))
                        .toArray(CompletableFuture<?>[]::new)));
            }

            @Override
            public Client submitter(int number) {
                Wire wire = wire();
                return () -> invoke(wire, "one", url, "\"item\":" + Items.plain(number));
            }

            @Override
            public void close() {
                wires.forEach(Wire::close);
            }
        };
    }

    private Wire wire() {
        return site.wire(ingress, Map.of());
    }

    private static String share(int slot, int slots, int items) {
        return IntStream.iterate(slot, id -> id < items, id -> id + slots)
                .mapToObj(Items::plain)
                .collect(Collectors.joining(",", "[", "]"));
    }

    private static CompletableFuture<Message> invoke(Wire wire, String handler, String url, String field) {
        return wire.send("POST /items/" + handler, "{\"url\":\"" + url + "\"," + field + "}")
                .thenApply(answer -> answer.expect(200));
    }
}
