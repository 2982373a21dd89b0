/** Sends a batch's callback when it has ended, and notifications of trouble to {@code sluice.notify-url}. */
@NullMarked
package io.sluice.batch.callback;

import org.jspecify.annotations.NullMarked;
