/** All that leans on Tomcat's internals, and that an upgrade of Tomcat can therefore break. */
@NullMarked
package io.sluice.web.tomcat;

import org.jspecify.annotations.NullMarked;
