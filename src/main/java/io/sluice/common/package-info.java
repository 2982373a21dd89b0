/** What every package shares: errors, pages, durations and the caller. It uses no other package, nor HTTP types. */
@NullMarked
package io.sluice.common;

import org.jspecify.annotations.NullMarked;
