/** What every controller shares: error answers, strict requests, long polls and the OpenAPI document. */
@NullMarked
package io.sluice.web;

import org.jspecify.annotations.NullMarked;
