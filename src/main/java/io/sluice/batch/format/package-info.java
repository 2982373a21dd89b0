/** Items in and out as files. */
@NullMarked
package io.sluice.batch.format;

import org.jspecify.annotations.NullMarked;
