package io.sluice.bench;

import java.util.concurrent.CompletableFuture;

/** One simulated user. */
interface Client {
    /** Starts one unit of work, which fails unless every answer is the right one. */
    CompletableFuture<?> cycle();
}
