/**
 * Fills text, URLs, headers and bodies with an item's values. A new format for a call's body is a class like
 * {@link JsonBodyTemplate}, which {@code RequestTemplate.of} then chooses.
 */
@NullMarked
package io.sluice.function.template;

import org.jspecify.annotations.NullMarked;
