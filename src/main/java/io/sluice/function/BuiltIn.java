package io.sluice.function;

/** One of Sluice's own function types. Its {@code prepare} is quick and does no I/O, so any thread may call it. */
interface BuiltIn extends BatchFunction {}
