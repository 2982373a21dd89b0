package io.sluice.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sluice.testing.Answer;
import io.sluice.testing.Api;
import io.sluice.testing.Workbook;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** A pool of its own for one scenario. Further JSON fields are given with a comma after each. */
final class SluicePool implements Deployment.Lane {
    static final String IDEMPOTENT = "\"idempotent\":true,";

    private static final AtomicInteger NUMBERS = new AtomicInteger();

    private final String name = "bench-" + NUMBERS.incrementAndGet();
    private final SluiceServers sluice;
    private final Api api;

    SluicePool(SluiceServers sluice, int slots, String url, String functionFields) {
        this(sluice, settings(slots, url, functionFields));
    }

    SluicePool(SluiceServers sluice, String settings) {
        this(sluice, 0, settings);
    }

    /** Its requests go to that replica. */
    SluicePool(SluiceServers sluice, int replica, String settings) {
        this.sluice = sluice;
        api = sluice.api(replica);
        api.put("/pools/" + name, settings).expect(201);
    }

    static String settings(int slots, String url, String functionFields) {
        return "{\"limit\":%d,\"function\":{%s\"type\":\"http\",\"url\":\"%s\"}}".formatted(slots, functionFields, url);
    }

    static String batch(String pool, String fields, String items) {
        return "{" + fields + "\"pool\":\"" + pool + "\",\"items\":[" + items + "]}";
    }

    static CompletableFuture<Message> runOne(Wire wire, String pool, int id) {
        return wire.send("POST /batches?wait=5m", batch(pool, "", Items.plain(id)))
                .thenApply(ended -> ended.expect(200, "\"state\":\"succeeded\""));
    }

    String name() {
        return name;
    }

    /** Returns the path of the batch. */
    String submit(String fields, int count, IntFunction<String> item) {
        String items = IntStream.range(0, count).mapToObj(item).collect(Collectors.joining(","));
        return pathOf(api.post("/batches", batch(name, fields, items)));
    }

    /** Submits that many batches, 64 at a time. */
    void submitEach(int batches, IntFunction<String> fields, int itemsInEach) {
        String items = IntStream.range(0, itemsInEach).mapToObj(Items::plain).collect(Collectors.joining(","));
        sluice.sendAll(
                batches,
                (wire, number) -> wire.send("POST /batches", batch(name, fields.apply(number), items))
                        .thenApply(accepted ->
                                accepted.expect(accepted.field("finishedAt").isEmpty() ? 202 : 200)));
    }

    String upload(Path file) {
        return upload(file, "");
    }

    String upload(Path file, String moreQuery) {
        return pathOf(post(file, moreQuery));
    }

    /** Returns the number of items. */
    long dryRun(Path csv) {
        return post(csv, "&dryRun=true").expect(200).number("/total");
    }

    private Answer post(Path file, String moreQuery) {
        return api.with("Content-Type", file.toString().endsWith(".xlsx") ? Workbook.TYPE : "text/csv")
                .send("POST", "/batches?pool=" + name + moreQuery, Unchecked.get(() -> BodyPublishers.ofFile(file)));
    }

    private static String pathOf(Answer accepted) {
        assertThat(accepted.status()).as(accepted.body()).isIn(200, 202);
        return "/batches/" + accepted.text("/id");
    }

    /** Waits for its end, for as long as it makes progress. That many items must then be in that state. */
    void awaitAll(String batch, String state, int count) {
        Answer now = api.get(batch + "?wait=1m").expect(200);
        JsonNode before = null;
        while (!now.json().hasNonNull("finishedAt") && !now.json().get("counts").equals(before)) {
            before = now.json().get("counts");
            now = api.get(batch + "?wait=1m").expect(200);
        }
        assertThat(now.number("/counts/" + state))
                .as("%s in %s", state, now.body())
                .isEqualTo(count);
    }

    void run(String fields, int count, IntFunction<String> item) {
        awaitAll(submit(fields, count, item), "succeeded", count);
    }

    void awaitIdle() {
        await().atMost(Duration.ofMinutes(5))
                .pollInterval(Duration.ofMillis(20))
                .until(() -> {
                    Answer now = api.get("/pools/" + name);
                    return now.number("/queued") + now.number("/running") == 0;
                });
    }

    void change(String settings) {
        api.patch("/pools/" + name, settings).expect(200);
    }

    void pause() {
        api.post("/pools/" + name + "/pause").expect(200);
    }

    void resume() {
        api.post("/pools/" + name + "/resume").expect(200);
    }

    @Override
    public void runBatch(int items) {
        run("", items, Items::plain);
    }

    /** Each item has a {@code lockKey} of its own. */
    void runKeyedBatch(int items) {
        run(GoWide.BY_ACCOUNT, items, Items::plain);
    }

    @Override
    public Client submitter(int number) {
        Wire wire = sluice.wire(number);
        return () -> runOne(wire, name, number);
    }

    @Override
    public void close() {
        api.delete("/pools/" + name + "?force=true").expect(204);
    }
}
