/** The interface that a function type implements. */
@NullMarked
package io.sluice.function;

import org.jspecify.annotations.NullMarked;
