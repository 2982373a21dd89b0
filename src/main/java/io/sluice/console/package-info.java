/** The front page: a console for browsers, built on the public API alone, and a first example for curl. */
@NullMarked
package io.sluice.console;

import org.jspecify.annotations.NullMarked;
