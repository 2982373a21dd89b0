/** What operators do with pools, and the gauges that show them. */
@NullMarked
package io.sluice.pool;

import org.jspecify.annotations.NullMarked;
