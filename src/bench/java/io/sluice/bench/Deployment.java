package io.sluice.bench;

import java.util.function.Supplier;

/** A running system. Its {@link Site} stops it. */
interface Deployment {
    String version();

    interface Locks extends Deployment {
        /** Each cycle takes the next of those keys, which must be free, and releases it. */
        Client taker(int number, Supplier<String> keys);

        /** Each cycle waits for that key and releases it. */
        Client waiter(int number, String key);

        boolean holdsAny(String prefix);
    }

    /** Has a Java client for locks. */
    interface JavaLocks extends Deployment {
        /** The program in {@code src/bench/client} that uses it. */
        String clientProgram();

        String url();

        boolean holdsAny(String prefix);
    }

    interface Queues extends Deployment {
        /** A durable queue whose items are posted to that URL, so many at once. */
        Lane open(int slots, String url);
    }

    interface Lane extends AutoCloseable {
        /** Submits them together, and returns once all are recorded as having succeeded. */
        void runBatch(int items);

        /** Each cycle submits one item and waits until it is recorded as having succeeded. */
        Client submitter(int number);

        @Override
        void close();
    }
}
