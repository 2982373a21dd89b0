package io.sluice.client;

import io.sluice.client.Request.Effect;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shows and controls the batches that Sluice has, from {@link SluiceClient#batches}. */
public final class Batches {
    /** A change to many items is stored in slices, and is answered after the last. */
    private static final Duration MANY_ITEMS = Duration.ofSeconds(30);

    private final Transport transport;

    Batches(Transport transport) {
        this.transport = transport;
    }

    public Batch get(String id) {
        return new Batch(transport.send(Request.get(Urls.batch(id))));
    }

    /** Newest first. */
    public Stream<Batch> list() {
        return list(Map.of());
    }

    /** Newest first, with the filters of {@code GET /batches}: {@code pool}, {@code state}, {@code name}, {@code unknown}. */
    public Stream<Batch> list(Map<String, ?> filters) {
        Map<String, ?> fixed = Map.copyOf(filters);
        return transport.list(() -> Request.get("/batches").query(fixed), "batches", Batch::new);
    }

    /** Waits until the batch has ended or paused, however long that takes and through any outage. */
    public Batch await(String id) {
        return await(id, Durations.FOREVER);
    }

    /** As {@link #await(String)}, but when the time is up it returns the batch as it is then. */
    public Batch await(String id, Duration atMost) {
        long until = Durations.fromNow(Durations.notNegative("atMost", atMost));
        while (true) {
            Batch batch = new Batch(transport.poll(() -> Request.get(Urls.batch(id)), until, Durations.until(until)));
            if (batch.hasEnded()
                    || batch.state() == Batch.State.PAUSED
                    || Durations.until(until).isZero()) {
                return batch;
            }
        }
    }

    /** The batch's items in those states, or all of them if none is named. */
    public Items items(String id, Item.State... states) {
        return new Items(transport, Urls.batch(id) + "/items", List.of(states), null);
    }

    public Item item(String id, int index) {
        return new Item(transport.send(Request.get(Urls.batch(id) + "/items/" + index)));
    }

    /** The items that have this {@code itemKey} in that pool, newest first. */
    public Stream<Item> find(String pool, String key) {
        return transport.list(() -> Request.get("/items").query("pool", pool).query("key", key), "items", Item::new);
    }

    public Batch pause(String id) {
        return new Batch(transport.send(post(id, "pause", Effect.REPEATABLE)));
    }

    /** It is not repeated after a lost answer, since the batch may have paused itself again by then. */
    public Batch resume(String id) {
        return new Batch(transport.send(post(id, "resume", Effect.ONCE)));
    }

    public Batch cancel(String id) {
        return new Batch(transport.send(post(id, "cancel", Effect.REPEATABLE)));
    }

    /** Cancels only these items. An empty list is refused. */
    public Batch cancel(String id, Collection<Integer> indexes) {
        return new Batch(transport.send(post(id, "cancel", Effect.REPEATABLE)
                .json(Map.of("indexes", indexes))
                .mayTake(MANY_ITEMS)));
    }

    /** Queues items again: the {@code FAILED} ones, unless you say otherwise. */
    public Retry retry(String id) {
        return new Retry(id);
    }

    /** Records what became of unknown items: {@code SUCCEEDED} or {@code FAILED}. */
    public Resolution resolve(String id, Collection<Integer> indexes, Item.State state) {
        return new Resolution(id, indexes, state);
    }

    /** Deletes a batch that has ended. If it is gone already, so much the better. */
    public void delete(String id) {
        try {
            transport.send(new Request("DELETE", Urls.batch(id), Effect.REPEATABLE).mayTake(MANY_ITEMS));
        } catch (RefusedException e) {
            if (!e.code().equals("batch-not-found")) {
                throw e;
            }
        }
    }

    private static Request post(String id, String action, Effect effect) {
        return new Request("POST", Urls.batch(id) + "/" + action, effect);
    }

    /** Without the key, a repeat could queue or judge an item again that the first try has sent in the meantime. */
    private Batch sendOnce(String id, String action, Map<String, Object> body, @Nullable String idempotencyKey) {
        return new Batch(transport.send(post(id, action, Effect.REPEATABLE)
                .json(body)
                .idempotencyKey(idempotencyKey)
                .mayTake(MANY_ITEMS)));
    }

    private static Map<String, Object> seen(int index, Item.State state, int attempts) {
        return Map.of("index", index, "state", state.apiName(), "attempts", attempts);
    }

    /** Which items to queue again. Nothing happens until {@link #send}. */
    public final class Retry {
        private final String id;
        private final Map<String, Object> body = new HashMap<>();
        private final Map<Integer, Object> expected = new TreeMap<>();
        private @Nullable String idempotencyKey;

        private Retry(String id) {
            this.id = id;
        }

        /** Of {@code FAILED}, {@code CANCELLED} and {@code UNKNOWN}. An unknown item may have been applied already. */
        public Retry states(Item.State... states) {
            body.put("states", Stream.of(states).map(Item.State::apiName).toList());
            return this;
        }

        /** Only these items. An empty list is refused. */
        public Retry indexes(Collection<Integer> indexes) {
            body.put("indexes", List.copyOf(indexes));
            return this;
        }

        /** Queues nothing unless exactly this many items match. The refusal's code is {@code not-as-expected}. */
        public Retry expectItems(int count) {
            body.put("expectItems", count);
            return this;
        }

        /** Queues nothing if any item has been retried or resolved since the batch had that {@link Batch#revision}. */
        public Retry expectRevision(long revision) {
            body.put("expectRevision", revision);
            return this;
        }

        /**
         * Queues nothing if that item has changed since you read it, as after a colleague's retry. Call it for each of the
         * {@link #indexes}, which by default are the items given here.
         */
        public Retry expect(Item item) {
            return expect(item.index(), item.state(), item.attempts());
        }

        public Retry expect(int index, Item.State state, int attempts) {
            expected.put(index, seen(index, state, attempts));
            body.put("expect", expected.values());
            return this;
        }

        /** By default each {@link #send} makes up its own. */
        public Retry idempotencyKey(String key) {
            idempotencyKey = key;
            return this;
        }

        public Batch send() {
            Map<String, Object> whole = new HashMap<>(body);
            if (!expected.isEmpty()) {
                whole.putIfAbsent("indexes", expected.keySet());
            }
            return sendOnce(id, "retry", whole, idempotencyKey);
        }
    }

    /** What became of some items. Nothing happens until {@link #send}. */
    public final class Resolution {
        private final String id;
        private final Map<String, Object> body = new HashMap<>();
        private final Map<Integer, Object> expected = new TreeMap<>();
        private @Nullable String idempotencyKey;

        private Resolution(String id, Collection<Integer> indexes, Item.State state) {
            this.id = id;
            body.put("indexes", List.copyOf(indexes));
            body.put("state", state.apiName());
        }

        public Resolution note(String note) {
            body.put("note", note);
            return this;
        }

        /** With {@code FAILED}: queues the items again in the same commit. */
        public Resolution andRetry() {
            body.put("retry", true);
            return this;
        }

        /** The items' present state, to correct an earlier resolution or a 202. */
        public Resolution from(Item.State state) {
            body.put("from", state.apiName());
            return this;
        }

        /**
         * Changes nothing if that item has changed since you read it, as after a colleague's retry. Call it for each of the
         * items. The refusal's code is {@code not-as-expected}.
         */
        public Resolution expect(Item item) {
            return expect(item.index(), item.state(), item.attempts());
        }

        public Resolution expect(int index, Item.State state, int attempts) {
            expected.put(index, seen(index, state, attempts));
            body.put("expect", expected.values());
            return this;
        }

        /** By default each {@link #send} makes up its own. */
        public Resolution idempotencyKey(String key) {
            idempotencyKey = key;
            return this;
        }

        public Batch send() {
            return sendOnce(id, "resolve", body, idempotencyKey);
        }
    }
}
