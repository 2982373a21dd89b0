package io.sluice.common;

import org.springframework.context.SmartLifecycle;

/** A bean that starts and stops at a set point. Phases start in the order listed, and stop in the reverse. */
public abstract class Phased implements SmartLifecycle {
    /** This replica is a member before anything uses the store, and until everything has stopped using it. */
    protected static final int JOIN_AND_LEAVE = 0;

    /** Starts before the first request or call, and stops after the last. */
    protected static final int BACKGROUND = 1;

    /** Comes after the web server, so that locks are still served during a long drain. */
    protected static final int POOLS = DEFAULT_PHASE - 512;

    private final int phase;
    protected volatile boolean running;

    protected Phased(int phase) {
        this.phase = phase;
    }

    @Override
    public void start() {
        running = true;
    }

    @Override
    public void stop() {
        running = false;
    }

    @Override
    public final boolean isRunning() {
        return running;
    }

    @Override
    public final int getPhase() {
        return phase;
    }
}
