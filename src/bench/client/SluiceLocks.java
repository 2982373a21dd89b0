import io.sluice.client.SluiceClient;
import java.net.URI;
import java.time.Duration;

/** {@link LockCycles} through Sluice's client, with its default settings. */
record SluiceLocks(SluiceClient sluice) implements LockCycles.Library {
    public static void main(String[] arguments) throws InterruptedException {
        try (SluiceClient sluice = SluiceClient.create(URI.create(arguments[0]))) {
            new LockCycles().measure(new SluiceLocks(sluice), arguments);
        }
    }

    @Override
    public void cycle(String key) {
        sluice.lock(key).acquire().close();
    }

    @Override
    public void inTurn(String key, Runnable work) {
        try (var _ = sluice.lock(key).waitFor(Duration.ofMinutes(5)).acquire()) {
            work.run();
        }
    }
}
