/** What every controller shares: problems, durations, paging, long polls and the caller's rights. */
@NullMarked
package io.sluice.web;

import org.jspecify.annotations.NullMarked;
