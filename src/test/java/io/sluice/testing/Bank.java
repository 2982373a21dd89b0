package io.sluice.testing;

import io.sluice.testing.Backend.Request;
import io.sluice.testing.Backend.Response;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import tools.jackson.databind.json.JsonMapper;

/** A payout API that keeps its own record. It pays whatever it is sent, however often, and can look a reference up. */
public final class Bank implements Backend.Behaviour {
    private static final Duration DECIDES_AFTER = Duration.ofMillis(300);

    private final Function<Request, Fate> fates;
    private final Map<String, Entry> records = new ConcurrentHashMap<>();
    private final Map<String, Integer> payments = new ConcurrentHashMap<>();

    public enum Fate {
        SETTLED,
        REJECTED,
        SETTLED_LATER,
        REJECTED_LATER,
        REQUEST_LOST,
        ANSWER_LOST
    }

    private record Entry(String status, long decidedAt) {}

    /** A payout is a POST whose body has a {@code reference}. A GET of {@code /payouts/<reference>} looks it up. */
    public Bank(Function<Request, Fate> fates) {
        this.fates = fates;
    }

    /** How often each reference has been paid. */
    public Map<String, Integer> payments() {
        return Map.copyOf(payments);
    }

    public boolean hasPaid(String reference) {
        return payments.containsKey(reference);
    }

    public boolean hasRejected(String reference) {
        return records.containsKey(reference) && records.get(reference).status().equals("REJECTED");
    }

    @Override
    public Response answer(Request request) {
        if (request.method().equals("POST")) {
            return pay(
                    JsonMapper.shared()
                            .readTree(request.body())
                            .get("reference")
                            .asString(),
                    fates.apply(request));
        } else if (request.target().equals("/health")) {
            return Response.OK;
        }
        return lookUp(request.target().replaceFirst("^/payouts/", ""));
    }

    public Response lookUp(String reference) {
        Entry entry = records.get(reference);
        return entry == null
                ? Response.status(404)
                : status(200, System.nanoTime() < entry.decidedAt() ? "PENDING" : entry.status());
    }

    public Response pay(String reference, Fate fate) {
        if (fate == Fate.REQUEST_LOST) {
            return Response.HANG_UP;
        }
        boolean rejected = fate == Fate.REJECTED || fate == Fate.REJECTED_LATER;
        boolean later = fate == Fate.SETTLED_LATER || fate == Fate.REJECTED_LATER;
        if (!rejected) {
            payments.merge(reference, 1, Integer::sum);
        }
        Entry entry =
                new Entry(rejected ? "REJECTED" : "SETTLED", System.nanoTime() + (later ? DECIDES_AFTER.toNanos() : 0));
        records.put(reference, entry);
        return fate == Fate.ANSWER_LOST
                ? Response.HANG_UP
                : later ? status(202, "PENDING") : status(200, entry.status());
    }

    private static Response status(int status, String word) {
        return Response.json(status, "{\"status\": \"" + word + "\"}");
    }
}
