/** Keyed locks with a TTL and a fence. */
@NullMarked
package io.sluice.lock;

import org.jspecify.annotations.NullMarked;
