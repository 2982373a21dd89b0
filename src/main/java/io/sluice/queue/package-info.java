/** Pools, batches and items as they are stored, and the transitions that change them. */
@NullMarked
package io.sluice.queue;

import org.jspecify.annotations.NullMarked;
