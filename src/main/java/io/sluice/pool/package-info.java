/** Admission, the overflow queue and the bounded executor. Sole writer of pools, batches and items. */
@NullMarked
package io.sluice.pool;

import org.jspecify.annotations.NullMarked;
