/** What is done with each item, and how a call can end. Knows no store. */
@NullMarked
package io.sluice.function;

import org.jspecify.annotations.NullMarked;
