/** Group commit, the clock, replicas and the few SQLite/PostgreSQL differences. Knows no feature. */
@NullMarked
package io.sluice.store;

import org.jspecify.annotations.NullMarked;
