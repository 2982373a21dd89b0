/** The function types that call a backend over HTTP. */
@NullMarked
package io.sluice.function.http;

import org.jspecify.annotations.NullMarked;
