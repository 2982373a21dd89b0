package io.sluice.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.testing.Answer;
import io.sluice.testing.Api;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.List;
import java.util.UUID;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.dataformat.csv.CsvMapper;
import tools.jackson.dataformat.csv.CsvReadFeature;

/** A pool of a test's own, and the requests that these tests keep making of it. */
public record Batches(Api api, String pool) {
    static final String CSV = "text/csv";
    static final String NDJSON = "application/x-ndjson";
    public static final String ECHO = "{\"type\":\"sleep\",\"duration\":\"0s\"}";

    public static Batches inNewPool(Api api, String function) {
        return inNewPool(api, function, 8);
    }

    public static Batches inNewPool(Api api, String function, int limit) {
        String pool = "p" + UUID.randomUUID();
        api.put("/pools/" + pool, "{\"limit\":%d,\"function\":%s}".formatted(limit, function))
                .expect(201);
        return new Batches(api, pool);
    }

    public static String http(String url) {
        return "{\"type\":\"http\",\"url\":\"" + url + "\"}";
    }

    Batches paused() {
        api.post("/pools/" + pool + "/pause").expect(200);
        return this;
    }

    Batches with(String header, String value) {
        return new Batches(api.with(header, value), pool);
    }

    /** {@code fields} are those of the JSON body besides the pool, without braces. */
    Answer submit(String query, String fields) {
        return api.post("/batches" + query, "{\"pool\":\"" + pool + "\"," + fields + "}");
    }

    /** Returns the path of the batch, once it has ended. */
    public String run(String fields) {
        return submit("?wait=60s", fields).expect(200).header("Location");
    }

    Answer upload(String type, String moreQuery, String body) {
        return upload(type, moreQuery, body.getBytes(UTF_8));
    }

    Answer upload(String type, String moreQuery, byte[] body) {
        return api.with("Content-Type", type)
                .send("POST", "/batches?pool=" + pool + moreQuery, BodyPublishers.ofByteArray(body));
    }

    /** The items of a batch that was just accepted, as compact JSON. */
    List<String> itemsOf(Answer accepted) {
        return export(accepted.expect(202).header("Location") + "/items", NDJSON)
                .lines()
                .map(line -> JsonMapper.shared().readTree(line).get("item").toString())
                .toList();
    }

    String export(String path, String type) {
        return api.with("Accept", type).get(path).expect(200).body();
    }

    List<List<String>> exportRows(String path) {
        return CsvMapper.shared()
                .readerForListOf(String.class)
                .with(CsvReadFeature.WRAP_AS_ARRAY)
                .<List<String>>readValues(export(path, CSV))
                .readAll();
    }

    List<JsonNode> stored() {
        return api.get("/batches?pool=" + pool)
                .expect(200)
                .json()
                .get("batches")
                .valueStream()
                .toList();
    }
}
