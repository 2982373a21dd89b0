/** Who may call what: tokens, scopes, and the guards that stand in for them when none are set. */
@NullMarked
package io.sluice.access;

import org.jspecify.annotations.NullMarked;
