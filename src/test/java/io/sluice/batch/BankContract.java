package io.sluice.batch;

import static io.sluice.testing.TestPool.eventually;
import static java.util.stream.Collectors.joining;

import io.sluice.queue.BatchId;
import io.sluice.queue.ItemIds;
import io.sluice.queue.Sweeper;
import io.sluice.testing.Answer;
import io.sluice.testing.Backend;
import io.sluice.testing.PoolContract;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A pool in front of a bank that goes by each payment's amount: it refuses 0, and is in doubt about 500. */
abstract class BankContract extends PoolContract {
    static final String KEYED = ", \"itemKey\": \"{Ref}\"";
    static final String HEADER = "Ref,Amount,Memo\n";

    /** The references that the bank has paid, in order. */
    final Queue<String> paid = new ConcurrentLinkedQueue<>();

    /** {@code settings} are further JSON members, each after a comma. */
    void open(String settings, String... function) {
        pool.backend.behave(this::bank);
        String[] fields = Stream.concat(
                        Stream.of("\"body\": {\"ref\": \"{Ref}\", \"amount\": \"{Amount}\"}"), Stream.of(function))
                .toArray(String[]::new);
        pool.put("\"limit\": 1" + settings, fields);
    }

    Backend.Response bank(Backend.Request call) {
        JsonNode payment = JsonMapper.shared().readTree(call.body());
        return switch (payment.get("amount").asString()) {
            case "0" -> Backend.Response.status(422);
            case "500" -> Backend.Response.status(500);
            case "202" -> Backend.Response.status(202);
            default -> {
                paid.add(payment.get("ref").asString());
                yield Backend.Response.OK;
            }
        };
    }

    /** Each row is a reference and an amount, such as {@code A,10}, and perhaps a memo. */
    static String csv(String... rows) {
        return Stream.of(rows)
                .map(row -> row.split(",", -1).length == 2 ? row + ",\n" : row + "\n")
                .collect(joining("", HEADER, ""));
    }

    Answer upload(String query, String csv) {
        return new Batches(api, pool.name).upload(Batches.CSV, query, csv);
    }

    /** Returns the batch's path once it has ended. */
    String run(String query, String csv) {
        return upload("&wait=60s" + query, csv).expect(200).header("Location");
    }

    String runRows(String... rows) {
        return run("", csv(rows));
    }

    /** Returns the path of a batch that does not start. */
    String hold(String csv) {
        return upload("&startAt=2999-01-01T00:00:00Z", csv).expect(202).header("Location");
    }

    Answer item(String batch, int index) {
        return api.get(batch + "/items/" + index).expect(200);
    }

    String export(String batch, String states) {
        return new Batches(api, pool.name).export(batch + "/items?state=" + states, Batches.CSV);
    }

    static String id(String batch) {
        return batch.substring("/batches/".length());
    }

    void deleteAndSweep(String batch) {
        api.delete(batch).expect(204);
        sweep(BatchId.parse(id(batch)).number());
    }

    void sweep(long batchNumber) {
        eventually(() -> {
            server.bean(Sweeper.class).sweep();
            return server.store().rowsIn("batches WHERE number = " + batchNumber) == 0;
        });
    }

    boolean hasFailedBefore(String batch, int index) {
        long id = ItemIds.of(BatchId.parse(id(batch)).number(), index);
        return server.store().rowsIn("items WHERE failed_before AND id = " + id) == 1;
    }
}
