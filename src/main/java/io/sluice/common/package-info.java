/** What every feature shares: refusals, pages, durations and the caller. It knows nothing of the web server. */
@NullMarked
package io.sluice.common;

import org.jspecify.annotations.NullMarked;
