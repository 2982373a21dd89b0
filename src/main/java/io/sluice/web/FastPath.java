package io.sluice.web;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks an endpoint that is called so often that its plain requests skip Spring MVC, though not the filters. No
 * interceptor or advice sees those. {@link FastPathEndpoint} says what is plain, and which methods can have this mark.
 */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface FastPath {}
