import java.util.Objects;
import org.redisson.Redisson;
import org.redisson.api.RFencedLock;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.slf4j.Logger;
import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.logging.LoggingSystem;

/** {@link LockCycles} through Redisson. Its locks last 30 s and renew themselves, as those of Sluice's client do. */
record RedissonLocks(RedissonClient redisson) implements LockCycles.Library {
    public static void main(String[] arguments) throws InterruptedException {
        LoggingSystem.get(Redisson.class.getClassLoader()).setLogLevel(Logger.ROOT_LOGGER_NAME, LogLevel.OFF);
        int threads = Integer.parseInt(arguments[2]);
        Config config = new Config();
        config.useSingleServer()
                .setAddress(arguments[0])
                .setConnectionPoolSize(threads)
                .setConnectionMinimumIdleSize(threads);
        RedissonClient redisson = Redisson.create(config);
        new LockCycles().measure(new RedissonLocks(redisson), arguments);
        redisson.shutdown();
    }

    @Override
    public void cycle(String key) {
        RFencedLock lock = redisson.getFencedLock(key);
        Objects.requireNonNull(lock.lockAndGetToken());
        lock.unlock();
    }

    @Override
    public void inTurn(String key, Runnable work) {
        RLock lock = redisson.getFairLock(key);
        lock.lock();
        work.run();
        lock.unlock();
    }
}
