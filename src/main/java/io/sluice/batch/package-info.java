/** The operations on batches and their HTTP endpoints: submitting, watching, controlling and exporting. */
@NullMarked
package io.sluice.batch;

import org.jspecify.annotations.NullMarked;
