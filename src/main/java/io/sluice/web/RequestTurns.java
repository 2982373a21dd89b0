package io.sluice.web;

import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;

/** Virtual threads, of which only so many run. The rest wait in order, before Tomcat has given them buffers. */
final class RequestTurns implements Executor {
    /** A request that is being served has about 100 KB of buffers, so all of them get about a fifth of the heap. */
    private static final int HEAP_A_REQUEST = 512 * 1024;

    static final int COUNT = Math.clamp(Runtime.getRuntime().maxMemory() / HEAP_A_REQUEST, 64, 100_000);

    private final Semaphore turns = new Semaphore(COUNT, true);
    private final ThreadFactory threads = Thread.ofVirtual().name("http").factory();

    @Override
    public void execute(Runnable task) {
        threads.newThread(() -> {
                    turns.acquireUninterruptibly();
                    try {
                        task.run();
                    } finally {
                        turns.release();
                    }
                })
                .start();
    }
}
