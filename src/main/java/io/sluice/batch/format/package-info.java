/**
 * Reads uploaded files into a {@link Spool} of items, and writes items as CSV. To add an upload format, write a class
 * like {@link NdjsonFile} here, then list its media type and choose it in {@code BatchController.submitFile}. A JSON
 * body holds the batch's fields as well as its items, so its reader, {@code JsonBody}, is beside that controller.
 */
@NullMarked
package io.sluice.batch.format;

import org.jspecify.annotations.NullMarked;
