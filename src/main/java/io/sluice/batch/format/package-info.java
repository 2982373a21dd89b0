/** Reads uploaded files into a {@link Spool} of items, and writes items as CSV. */
@NullMarked
package io.sluice.batch.format;

import org.jspecify.annotations.NullMarked;
