/** Finds a function's type, prepares its task, and runs calls within their timeout. */
@NullMarked
package io.sluice.function.run;

import org.jspecify.annotations.NullMarked;
