/** Connections to backends, which can tell exactly whether a call was sent. */
@NullMarked
package io.sluice.function.http.client;

import org.jspecify.annotations.NullMarked;
