package io.sluice.web;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Marks an endpoint that streams its body, and so checks the body's type and size itself. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface ReadsOwnBody {
    /** Records whose components the endpoint takes as query parameters, besides those that it declares. */
    Class<?>[] query() default {};
}
