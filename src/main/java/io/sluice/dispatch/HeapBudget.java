package io.sluice.dispatch;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.springframework.stereotype.Component;

/**
 * The heap that all pools' calls take. Items are counted before they are claimed, and answers before they are read. Each
 * has a share of its own, so that items waiting for their answers cannot keep those answers out.
 */
@Component
final class HeapBudget {
    private final long share = Runtime.getRuntime().maxMemory() / 8;
    private final AtomicLong items = new AtomicLong();
    private final AtomicLong answers = new AtomicLong();
    private final AtomicLong waiting = new AtomicLong();
    private final Lock lock = new ReentrantLock();
    private final Condition answersShrank = lock.newCondition();

    void addItems(long bytes) {
        if (bytes != 0) {
            items.addAndGet(bytes);
        }
    }

    /** The limit is lower for pools of large items, so that they leave room for the others. */
    boolean isFullOfItems(boolean forLargeItems) {
        return items.get() > (forLargeItems ? 1 : 2) * share;
    }

    boolean hasWaitingAnswers() {
        return waiting.get() > 0;
    }

    private boolean isFullOfAnswers() {
        return answers.get() >= share;
    }

    /** Waits for room, and counts the bytes. */
    void reserveAnswer(int bytes) throws InterruptedException {
        lock.lock();
        try {
            while (isFullOfAnswers()) {
                waiting.incrementAndGet();
                try {
                    answersShrank.await();
                } finally {
                    waiting.decrementAndGet();
                }
            }
            answers.addAndGet(bytes);
        } finally {
            wakeNextAndUnlock();
        }
    }

    void addAnswers(long bytes) {
        if (bytes != 0 && answers.getAndAdd(bytes) >= share) {
            lock.lock();
            wakeNextAndUnlock();
        }
    }

    private void wakeNextAndUnlock() {
        if (!isFullOfAnswers()) {
            answersShrank.signal();
        }
        lock.unlock();
    }
}
