package io.sluice.faults.soak;

import static org.springframework.test.util.ReflectionTestUtils.invokeMethod;

import io.sluice.faults.Timing;
import io.sluice.testing.Api;
import io.sluice.testing.Cli;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/** One Java client, which many threads share. It is built after these tests are compiled, so it is called by name. */
final class JavaClient implements AutoCloseable {
    private static final Set<String> OUTAGES =
            Set.of("UnreachableException", "OutcomeUnknownException", "LeaseLostException");

    final AtomicInteger grants = new AtomicInteger();
    private final Ledger ledger;
    private final AutoCloseable client;

    JavaClient(List<Api> replicas, Ledger ledger) throws IOException, ClassNotFoundException {
        this.ledger = ledger;
        ClassLoader jar = new URLClassLoader(new URL[] {Cli.JAR.toUri().toURL()}, ClassLoader.getPlatformClassLoader());
        List<URI> urls = replicas.stream().map(api -> URI.create(api.base())).toList();
        Object builder = invokeMethod(jar.loadClass("io.sluice.client.SluiceClient"), "builder", urls);
        builder = invokeMethod(builder, "timeout", Duration.ofSeconds(5));
        client = invokeMethod(builder, "build");
    }

    /** A holder counts as one for as long as its lease says that it is held. */
    void contend(Random random) {
        LockWish wish = LockWish.draw(random);
        long asked = System.nanoTime();
        tryAcquire(wish).ifPresent(lease -> {
            long answered = System.nanoTime();
            long fence = invokeMethod(lease, "fence");
            long workEnds = answered + (random.nextInt(80) == 0 ? 2_500 : random.nextInt(60)) * 1_000_000L;
            long heldUntil = asked;
            for (long now = answered; heldUntil < workEnds && isHeld(lease); now = System.nanoTime()) {
                heldUntil = now;
                Timing.pause(Duration.ofNanos(Math.clamp(workEnds - now, 0, 100_000_000)));
            }
            ledger.grants.addAll(wish.granted(fence, asked, answered, heldUntil));
            grants.incrementAndGet();
            invokeMethod(lease, "release");
        });
        Timing.pause(Duration.ofMillis(random.nextInt(200)));
    }

    private static boolean isHeld(Object lease) {
        return Boolean.TRUE.equals(invokeMethod(lease, "isHeld"));
    }

    private Optional<Object> tryAcquire(LockWish wish) {
        Object request = invokeMethod(client, "lock", wish.keys());
        request = invokeMethod(request, "ttl", LockWish.TTL);
        request = invokeMethod(request, "waitFor", wish.waits());
        request = invokeMethod(request, "holdAtLeast", wish.holdAtLeast());
        if (wish.maxHolders() > 1) {
            request = invokeMethod(request, "maxHolders", wish.maxHolders());
        }
        try {
            return invokeMethod(request, "tryAcquire");
        } catch (RuntimeException e) {
            if (OUTAGES.contains(e.getClass().getSimpleName())) {
                return Optional.empty();
            }
            throw e;
        }
    }

    @Override
    public void close() throws Exception {
        client.close();
    }
}
