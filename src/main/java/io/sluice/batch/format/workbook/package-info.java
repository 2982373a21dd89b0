/** Reads one sheet of an .xlsx workbook as rows of cells, in bounded memory. */
@NullMarked
package io.sluice.batch.format.workbook;

import org.jspecify.annotations.NullMarked;
