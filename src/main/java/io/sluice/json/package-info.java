/** JSON that keeps every digit and every repeated key. */
@NullMarked
package io.sluice.json;

import org.jspecify.annotations.NullMarked;
