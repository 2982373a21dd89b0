/** Fills text, URLs, headers and bodies with an item's values. */
@NullMarked
package io.sluice.function.template;

import org.jspecify.annotations.NullMarked;
