/**
 * Reads uploaded files into a {@link Spool} of items, and writes items as CSV. A new upload format is a class like
 * {@link NdjsonFile}. {@code BatchController.submitFile} lists its media type and chooses it, and
 * {@code SubmitOperation} describes it for OpenAPI.
 */
@NullMarked
package io.sluice.batch.format;

import org.jspecify.annotations.NullMarked;
