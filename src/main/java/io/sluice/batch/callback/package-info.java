/** Tells a URL when a batch has ended. */
@NullMarked
package io.sluice.batch.callback;

import org.jspecify.annotations.NullMarked;
