package io.sluice.function.run;

import io.sluice.function.Task;

/**
 * A task whose calls run outside this process, under something that ends them at their timeout. They go on if Sluice
 * dies or freezes, so their slots must stay taken until then.
 */
public interface Supervised extends Task {}
