import io.sluice.client.Lease;
import io.sluice.client.Locks;
import io.sluice.client.Permit;
import io.sluice.client.SluiceClient;
import io.sluice.client.shedlock.SluiceLockProvider;
import io.sluice.client.spring.SluiceLockRegistry;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.javacrumbs.shedlock.core.LockConfiguration;

/**
 * Uses the client's features from one thread, and prints the milliseconds of each step. The arguments are the URL, "batch" or
 * "holds", a pool, and the number of items or holds.
 */
record ClientSteps(SluiceClient sluice, String pool, int size) {
    public record Payment(String reference, BigDecimal amount, List<String> tags) {}

    public static void main(String[] arguments) {
        try (SluiceClient sluice = SluiceClient.create(URI.create(arguments[0]))) {
            sluice.pools().get(arguments[2]);
            ClientSteps steps = new ClientSteps(sluice, arguments[2], Integer.parseInt(arguments[3]));
            if (arguments[1].equals("batch")) {
                steps.batch();
            } else {
                steps.holds();
            }
        }
    }

    private void batch() {
        List<Payment> payments = IntStream.range(0, size)
                .mapToObj(i -> new Payment(UUID.randomUUID().toString(), BigDecimal.valueOf(i, 2), List.of("Zoë", "May")))
                .toList();
        sluice.pools().pause(pool);
        time("submit records", () -> sluice.batch(pool).submit(payments));
        String id = sluice.batches().list(Map.of("pool", pool)).findFirst().orElseThrow().id();
        sluice.pools().resume(pool);
        time("await", () -> sluice.batches().await(id));
        time("read the results", () -> requireAll(sluice.batches().items(id).stream().map(item -> item.state() + " " + item.value())));
        time("export CSV", () -> sluice.batches().items(id).exportCsv(OutputStream.nullOutputStream()));
    }

    private void holds() {
        List<String> keys = Stream.generate(() -> "steps/" + UUID.randomUUID()).limit(size).toList();
        List<Lease> leases = new ArrayList<>();
        time("take locks", () -> keys.forEach(key -> leases.add(sluice.lock(key).acquire())));
        time("list them", () -> requireAll(sluice.locks().list("steps/")));
        Semaphore seenHeld = new Semaphore(0);
        Semaphore seenFree = new Semaphore(0);
        List<Locks.Watch> watches = new ArrayList<>();
        time("watch each", () -> {
            keys.forEach(key -> watches.add(sluice.locks().watch(key, lock -> (lock.isPresent() ? seenHeld : seenFree).release())));
            seenHeld.acquireUninterruptibly(size);
        });
        time("release, until the watches know", () -> {
            leases.forEach(Lease::close);
            seenFree.acquireUninterruptibly(size);
        });
        watches.forEach(Locks.Watch::close);
        time("withLock", () -> keys.forEach(key -> sluice.lock(key).withLock(Lease::requireHeld)));
        SluiceLockProvider shedLock = new SluiceLockProvider(sluice);
        time("ShedLock", () -> keys.forEach(key -> shedLock
                .lock(new LockConfiguration(Instant.now(), key, Duration.ofMinutes(1), Duration.ZERO))
                .orElseThrow()
                .unlock()));
        SluiceLockRegistry registry = new SluiceLockRegistry(sluice);
        time("Spring Integration", () -> keys.stream().map(registry::obtain).forEach(lock -> {
            lock.lock();
            lock.unlock();
        }));
        time("permits", () -> keys.forEach(_ -> {
            try (Permit permit = sluice.permit(pool).waitFor(Duration.ofMinutes(1)).acquire()) {
                permit.report(200);
            }
        }));
    }

    private void requireAll(Stream<?> entries) {
        int count = entries.toList().size();
        if (count != size) {
            throw new AssertionError("There are " + count + " entries, not " + size + ".");
        }
    }

    private static void time(String step, Runnable work) {
        long start = System.nanoTime();
        work.run();
        System.out.println(step + "=" + (System.nanoTime() - start) / 1e6);
    }
}
