/** JSON values that keep every digit and every repeated key, and the strict reading of requests. */
@NullMarked
package io.sluice.json;

import org.jspecify.annotations.NullMarked;
