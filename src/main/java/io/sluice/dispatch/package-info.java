/** Runs pools: claims items, starts their calls within the caps, and records the results. */
@NullMarked
package io.sluice.dispatch;

import org.jspecify.annotations.NullMarked;
