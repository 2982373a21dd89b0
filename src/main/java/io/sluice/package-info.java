/** Sluice: capped batches and fenced locks over plain HTTP. Each subpackage is one feature. */
@NullMarked
package io.sluice;

import org.jspecify.annotations.NullMarked;
