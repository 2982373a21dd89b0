/** The HTTP front of batches: items in, results out, and callbacks. */
@NullMarked
package io.sluice.batch;

import org.jspecify.annotations.NullMarked;
